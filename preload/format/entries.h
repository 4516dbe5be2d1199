/* preload/format/entries.h: the entries of a profile, as C. docs/profile-format.md says what the
 * members mean, and schema.c which are saved, and how. The analyzer's tables hold the same structs,
 * and only it fills in their arrays and the members marked "derived".
 * An int32_t refers to an entry of another list, or is BP_NONE. */
#pragma once
#include "preload/format/profile_format.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct bp_document {
    const char *format;
    int64_t version;
    bool has_symbols;
};

struct bp_module_entry {
    const char *path; /* exact bytes */
    const char *build_id;
    int64_t size, mtime;
    enum bp_symbol_level symbols;
};

struct bp_frame_entry {
    int32_t module;
    int64_t address;
};

/* Of a function, from its debug information. */
enum {
    BP_GIVES_NO_POINTER = 1, /* to its caller */
    BP_KEEPS_VARIABLES = 2,  /* it was not optimised */
};

struct bp_place_entry {
    int32_t frame, symbol, function, file, source;
    int64_t line, traits;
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
    /* Derived: */
    const char *name;             /* "block at server.c:41, in handle_request" */
    const char *owner;            /* "handle_request", or NULL */
    const char *type;             /* the signature in C syntax, or NULL */
    const struct bp_place *place; /* NULL only when `invoke` is BP_NONE */
};

/* The stack that copied the running block, then the one that copied the block running there, and
 * so on. It ends at the first BP_NONE. */
struct bp_hops {
    int32_t stacks[BP_MOST_HOPS];
};

struct bp_site {
    enum bp_site_kind kind;
    int32_t stack, literal;
    int32_t parent, last_release; /* sites; a parent has a lower index */
    int32_t next_in_nest;  /* derived: from a root, through all the sites that have that root */
    int32_t process, root; /* derived; the outermost site among its parents, or itself */
    int64_t count, size, freed, peak, invocations, freed_at_once, at_peak, freed_uninvoked,
        freed_elsewhere, reachable, rises, peak_us, uninvoked;
    struct bp_hops queued_from;
    uint32_t first_time, time_count; /* derived: its rows in the profile's table of times */
    const struct bp_place *charged;  /* derived: see analyzer/profile/charge.h */
};

static inline bool bp_site_allocates(const struct bp_site *site)
{
    return site->kind == BP_SITE_COPY || site->kind == BP_SITE_CELL_MOVE;
}

struct bp_time {
    int32_t site, behind;
    enum bp_time_kind kind;
    int64_t count, total_ns, samples;
};

struct bp_misuse {
    enum bp_misuse_kind kind;
    enum bp_use use;
    enum bp_evidence evidence;
    int32_t stack, literal, copy_site, release_site, ended;
    int64_t count, offset;
    bool cell, crashed;
    struct bp_hops queued_from;
    enum bp_word_kind word; /* what debug information says lies at `offset` */
    const char *pointer;    /* its name, such as "request.path", for BP_WORD_POINTER */
    int32_t process;        /* derived */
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

/* Of a cycle or of a path. */
struct bp_step {
    enum bp_step_kind kind;
    int32_t site;  /* BP_NONE unless it is a block or a cell */
    int32_t frame; /* of a root; or the function of the closure whose context is the next step */
    int64_t size, offset, entry, repeats;
    const char *type, *field; /* or NULL */
    bool is_text;             /* debug information says that no pointer belongs there */
};

static inline bool bp_step_is_root(const struct bp_step *step)
{
    return step->kind >= BP_STEP_GLOBAL && step->kind <= BP_STEP_GAP;
}

/* A leak or a holding. */
struct bp_leak {
    enum bp_leak_fate fate;
    int64_t roots, holder_bytes, retained_bytes;
    int64_t alike_roots; /* derived: of all its process's leaks that were copied by way of the same
                            lines */
    bool is_sole;
    int32_t process;                /* derived */
    struct bp_leak_member *members; /* at least one, unless it is a cycle through a closure */
    size_t member_count;
    struct bp_step *cycle, *path;
    size_t cycle_length, path_length;
};

struct bp_process {
    const char *name;
    int32_t executable;
    enum bp_ending ending;
    bool verdict, swift;
    unsigned caveats; /* bit N is enum bp_caveat N */
    int64_t pid, ppid, started_us, duration_us, status, dropped, guarded, unguarded, peak_blocks,
        peak_bytes, peak_us, hidden_pointers;
    int32_t *threads; /* stacks */
    size_t thread_count;
    const char **argv;
    size_t argc;
    struct bp_sample *timeline;
    size_t sample_count;
    /* Derived: */
    const char *origin; /* the file it was read from */
    bool symbolized;    /* that file held symbols */
    /* Its rows are consecutive in the profile's tables. */
    size_t first_site, site_count, first_misuse, misuse_count, first_leak, leak_count, first_time,
        time_count;
};

enum bp_entry_type {
    BP_ENTRY_DOCUMENT,
    BP_ENTRY_MODULE,
    BP_ENTRY_FRAME,
    BP_ENTRY_STACK,
    BP_ENTRY_STACK_FRAME,
    BP_ENTRY_LITERAL,
    BP_ENTRY_CAPTURE,
    BP_ENTRY_PROCESS,
    BP_ENTRY_ARGUMENT,
    BP_ENTRY_SAMPLE,
    BP_ENTRY_SITE,
    BP_ENTRY_MISUSE,
    BP_ENTRY_LEAK,
    BP_ENTRY_MEMBER,
    BP_ENTRY_LEDGER,
    BP_ENTRY_CYCLE_STEP,
    BP_ENTRY_PATH_STEP,
    BP_ENTRY_HOLDING,
    BP_ENTRY_THREAD,
    BP_ENTRY_TIME,
    BP_ENTRY_SYMBOLS,
    BP_ENTRY_STRING,
    BP_ENTRY_PLACE,
    BP_ENTRY_TYPE_COUNT
};

union bp_entry {
    struct bp_document document;
    struct bp_module_entry module;
    struct bp_frame_entry frame;
    int32_t parent_stack, stack_frame, thread_stack;
    struct bp_literal literal;
    struct bp_capture capture;
    struct bp_process process;
    const char *text; /* an argument, or a string of the symbols */
    struct bp_sample sample;
    struct bp_site site;
    struct bp_time time;
    struct bp_misuse misuse;
    struct bp_leak leak;
    struct bp_leak_member member;
    struct bp_ledger_entry ledger;
    struct bp_step step;
    struct bp_place_entry place;
};
