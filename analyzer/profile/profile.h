/* analyzer/profile/profile.h: any number of profiles, merged into one set of tables.
 * docs/profile-format.md says what the members mean, and preload/format/entries.h has the rest.
 * Indexes: an int32_t refers to one of the profile's tables, or is BP_NONE. All are in range.
 *          Equal modules, frames, stacks and literals have one index, whichever file named them.
 * Text:    owned by the profile, and printable (see bp_printable), so safe for a terminal. Markup
 *          formats must still escape it. A process's `origin` alone is exact bytes.
 * Counts:  never negative, and no sum of them, or of counts times sizes, overflows. */
#pragma once
#include "preload/format/schema.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define BP_REPORT_FORMAT_NAME "blockprof-report"
#define BP_BLOCK_PREFIX "block in " /* starts the name of a block's function */
#define BP_QUEUED_FRAME "[queued]"  /* in a flame graph, between two hops of a trail */

enum { BP_BLOCK_HEADER_BYTES = 32 }; /* before its captures */

struct bp_module {
    const char *path, *name, *build_id; /* `name` is the path's last part */
    int64_t size, mtime;
    enum bp_symbol_level symbols;
    bool system;           /* libc, libdispatch and the like */
    GPtrArray *disk_paths; /* exact bytes, not printable: every path this build was seen at */
    GHashTable *frame_index;
};

/* A position in the source. A frame has one for its function and one for each inlined call. */
struct bp_place {
    const char *name;     /* never NULL: "Queue::push", "block in main" or "app+0x11c9" */
    const char *function; /* demangled, with its parameters; NULL if unknown */
    const char *symbol;   /* as the linker knows it; NULL if unknown */
    const char *file;     /* NULL if unknown */
    const char *source;   /* the line's text; kept only for places that reports lead with */
    int32_t line;         /* 0 if unknown */
    unsigned traits;      /* BP_GIVES_NO_POINTER and the like; 0 if unknown */
    int32_t frame;
    int32_t id;          /* equal for places on one line of one function; below `place_id_count` */
    bool inlined;        /* the next place of the frame is its caller */
    bool line_is_blocks; /* it is somewhere in the block that starts on `line` */
    bool system; /* not the user's code: a system library or header, or a compiler's helper */
};

struct bp_frame {
    int32_t module;
    uint64_t address;
    struct bp_place *places; /* innermost first; at least one after bp_symbolize() */
    size_t place_count;
    int64_t built; /* if its lines were looked up here: when the binary was modified; or else 0 */
};

/* Stacks form a tree: a stack is its innermost frame and the stack of that frame's caller. */
struct bp_stack {
    int32_t parent; /* a lower index, or BP_NONE */
    int32_t frame;
    int32_t first_child, next_sibling; /* private to bp_profile_add_stack() */
};

struct bp_profile {
    struct bp_module *modules;
    struct bp_frame *frames;
    struct bp_stack *stacks;
    struct bp_literal *literals;
    struct bp_process *processes;
    struct bp_site *sites;
    struct bp_time *times; /* those of one site are consecutive */
    struct bp_misuse *misuses;
    struct bp_leak *leaks; /* and after each process's, its holdings */
    size_t module_count, frame_count, stack_count, literal_count, process_count, site_count,
        time_count, misuse_count, leak_count, place_id_count;
    bool has_swift;     /* some place is a Swift function */
    bool has_unguarded; /* some literal is not `guarded` */
    /* Private to analyzer/profile/: */
    GStringChunk *texts;
    GHashTable *module_index, *loose_frame_index, *stack_index, *literal_index, *place_index;
    int64_t sum_of_counts;
};

struct bp_profile *bp_profile_new(void);
void bp_profile_free(struct bp_profile *profile);

typedef struct bp_profile bp_profile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bp_profile, bp_profile_free)

/* A printable copy that lives as long as the profile. Equal texts have equal addresses.
 * NULL gives NULL. */
const char *bp_profile_text(struct bp_profile *profile, const char *text);
const char *bp_profile_format(struct bp_profile *profile, const char *format, ...)
    G_GNUC_PRINTF(2, 3);

/* Each returns the index of the equal entry, which is added if it is new. */
int32_t bp_profile_add_module(struct bp_profile *profile, const char *disk_path,
                              const char *build_id, int64_t size, int64_t mtime);
int32_t bp_profile_add_frame(struct bp_profile *profile, int32_t module, uint64_t address);
int32_t bp_profile_add_stack(struct bp_profile *profile, int32_t parent, int32_t frame);
int32_t bp_profile_add_literal(struct bp_profile *profile, const struct bp_literal *literal);

/* `trail` may be NULL. */
static inline size_t bp_hop_count(const struct bp_hops *trail)
{
    size_t count = 0;
    while (trail && count < BP_MOST_HOPS && trail->stacks[count] != BP_NONE)
        count++;
    return count;
}

static inline bool bp_process_has(const struct bp_process *process, enum bp_caveat caveat)
{
    return process->caveats >> caveat & 1;
}
