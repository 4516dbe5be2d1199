/* analyzer/profile/profile.h: any number of profiles, merged into one set of tables.
 * docs/profile-format.md says what the members mean.
 * Indexes: an int32_t refers to one of the profile's tables, or is BP_NONE. All are in range.
 *          Equal modules, frames, stacks and literals have one index, whichever file named them.
 * Text:    owned by the profile, and printable (see bp_printable), so safe for a terminal. Markup
 *          formats must still escape it.
 * Counts:  never negative, and no sum of them, or of counts times sizes, overflows. */
#pragma once
#include "preload/format/profile_format.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* clang-format off */
#define BP_SYMBOL_LEVELS(X)              \
    X(BP_SYMBOLS_UNREAD, "unread")       \
    X(BP_SYMBOLS_MISSING, "missing")     \
    X(BP_SYMBOLS_REBUILT, "rebuilt")     \
    X(BP_SYMBOLS_NAMES, "names")         \
    X(BP_SYMBOLS_LINES, "lines")

#define BP_CAPTURE_KINDS(X)              \
    X(BP_CAPTURE_VALUE, "value")         \
    X(BP_CAPTURE_POINTER, "pointer")     \
    X(BP_CAPTURE_BLOCK, "block")         \
    X(BP_CAPTURE_CELL, "cell")

#define BP_WORD_KINDS(X)                 \
    X(BP_WORD_UNKNOWN, "unknown")        \
    X(BP_WORD_POINTER, "pointer")        \
    X(BP_WORD_OTHER, "other")

enum bp_symbol_level { BP_SYMBOL_LEVELS(BP_ENUMERATOR) BP_SYMBOL_LEVEL_COUNT }; /* worst first */
enum bp_capture_kind { BP_CAPTURE_KINDS(BP_ENUMERATOR) BP_CAPTURE_KIND_COUNT };
enum bp_word_kind { BP_WORD_KINDS(BP_ENUMERATOR) BP_WORD_KIND_COUNT };
/* clang-format on */

#define BP_REPORT_FORMAT_NAME "blockprof-report"

/* The format's word for each enumerator. Every list ends with NULL. */
extern const char *const bp_site_kind_names[],
    *const bp_site_column_names[], *const bp_ending_names[],
                                       *const bp_caveat_names[],
                                           *const bp_misuse_kind_names[],
                                               *const bp_use_names[],
                                                   *const bp_evidence_names[],
                                                       *const bp_role_names[],
                                                           *const bp_symbol_level_names[],
                                                               *const bp_capture_kind_names[],
                                                                   *const bp_word_kind_names[];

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
    int32_t frame;
    int32_t id;   /* equal for places on one line of one function; below `place_id_count` */
    bool inlined; /* the next place of the frame is its caller */
    bool system;  /* not the user's code: a system library or header, or a compiler's helper */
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
    int32_t first_child; /* private to bp_profile_add_stack() */
};

struct bp_capture {
    const char *name, *type; /* for a cell, the type of the __block variable */
    enum bp_capture_kind kind;
    int64_t offset, size; /* in the block */
    int64_t cell_size;    /* of the cell that it points to, or 0 */
    /* A member that makes up most of a large value, such as "request.body"; or NULL. */
    const char *bulk_name, *bulk_type;
    int64_t bulk_size;
};

struct bp_literal {
    int32_t invoke, builder; /* frames */
    int64_t size, flags;
    const char *signature; /* as encoded; NULL if it has none */
    bool guarded;          /* in every process that used it */
    bool described;        /* debug information lists its captures, which may be none */
    struct bp_capture *captures;
    size_t capture_count;
    const char *declared_type; /* "int (^)(struct request *)" from debug information, or NULL */
    /* Set by bp_symbolize(): */
    const char *name;             /* "block at server.c:41, in handle_request" */
    const char *owner;            /* "handle_request", or NULL */
    const char *type;             /* the signature in C syntax, or NULL */
    const struct bp_place *place; /* NULL only when `invoke` is BP_NONE */
};

struct bp_site {
    enum bp_site_kind kind;
    int32_t process, stack, literal;
    int32_t parent, last_release; /* sites; a parent has a lower index */
    int32_t root;                 /* the outermost site among its parents, or itself */
    int64_t count, size, freed, peak, invocations, freed_at_once, at_peak, freed_uninvoked,
        freed_elsewhere, reachable, rises, peak_us;
};

struct bp_misuse {
    enum bp_misuse_kind kind;
    enum bp_use use;
    enum bp_evidence evidence;
    int32_t process, stack, literal, copy_site, release_site, ended;
    int64_t count, offset;
    bool cell, crashed;
    enum bp_word_kind word; /* what debug information says lies at `offset` */
    const char *pointer;    /* its name, such as "request.path", for BP_WORD_POINTER */
};

struct bp_ledger_entry {
    int32_t site; /* BP_NONE sums the events that did not fit */
    int64_t count;
};

struct bp_leak_member {
    int32_t site; /* a copy or a cell move */
    enum bp_role role;
    int64_t count, references;
    struct bp_ledger_entry *ledger;
    size_t ledger_count;
};

struct bp_cycle_link {
    int32_t site; /* BP_NONE for malloc memory */
    int64_t size, offset;
};

struct bp_leak {
    int32_t process;
    int64_t roots, holder_bytes;
    struct bp_leak_member *members; /* at least one */
    size_t member_count;
    struct bp_cycle_link *cycle;
    size_t cycle_length;
};

struct bp_sample {
    int64_t us, blocks, bytes;
};

struct bp_process {
    const char *origin; /* the file it was read from */
    const char *name;
    const char **argv;
    size_t argc;
    int32_t executable;
    enum bp_ending ending;
    bool verdict;
    bool symbolized;  /* its file held symbols */
    unsigned caveats; /* bit N is enum bp_caveat N */
    int64_t pid, ppid, started_us, duration_us, status, dropped, guarded, unguarded, peak_blocks,
        peak_bytes, peak_us;
    struct bp_sample *timeline;
    size_t sample_count;
    /* Its rows are consecutive in the profile's tables. */
    size_t first_site, site_count, first_misuse, misuse_count, first_leak, leak_count;
};

struct bp_profile {
    struct bp_module *modules;
    struct bp_frame *frames;
    struct bp_stack *stacks;
    struct bp_literal *literals;
    struct bp_process *processes;
    struct bp_site *sites;
    struct bp_misuse *misuses;
    struct bp_leak *leaks;
    size_t module_count, frame_count, stack_count, literal_count, process_count, site_count,
        misuse_count, leak_count, place_id_count;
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

static inline bool bp_site_allocates(const struct bp_site *site)
{
    return site->kind == BP_SITE_COPY || site->kind == BP_SITE_CELL_MOVE;
}

static inline bool bp_process_has(const struct bp_process *process, enum bp_caveat caveat)
{
    return process->caveats >> caveat & 1;
}
