/* preload/format/state_layout.h: the state file, in which a running process keeps its tallies.
 * It is a header and then records. A record is filled in before `used` grows past it, and names
 * only earlier records unless its comment says otherwise, so the file is valid at every instant.
 * A killed process leaves this file as its profile: change the layout only with the version. */
#pragma once
#include "preload/format/profile_format.h"
#include <stdbool.h>
#include <stdint.h>

#define BP_STATE_MAGIC "\177blockprof-state"
enum {
    BP_STATE_VERSION = 2, /* 1 lacks the last types of record, and the members marked so */
    BP_UNIT = 16,
    BP_CHUNK_SIZE = 1 << 20, /* a process maps its state in these */
    BP_CHUNK_UNITS = BP_CHUNK_SIZE / BP_UNIT,
    BP_MOST_CHUNKS = 1 << 14,
    BP_TIMELINE_SAMPLES = 511, /* the reader adds the last */
    BP_WATCHED_CAPTURES = 4,
};

/* Names a record: its offset in units, plus the header's `base`. 0 is none. */
typedef uint32_t bp_ref;

enum bp_record_type {
    BP_RECORD_PADDING = 1,
    BP_RECORD_ARGUMENT,
    BP_RECORD_MODULE, /* from here to the tally, records are numbered: see state_index.h */
    BP_RECORD_FRAME,
    BP_RECORD_STACK,
    BP_RECORD_LITERAL,
    BP_RECORD_SITE,
    BP_RECORD_TALLY,
    BP_RECORD_MISUSE,
    BP_RECORD_LEAK,
    BP_RECORD_MEMBER,  /* of the leak or holding before it */
    BP_RECORD_LEDGER,  /* of the member before it */
    BP_RECORD_STEP,    /* of the cycle of the leak or holding before it */
    BP_RECORD_HOLDING, /* laid out as a leak */
    BP_RECORD_PATH_STEP,
    BP_RECORD_THREAD,
    BP_RECORD_TIME,
    BP_RECORD_TYPE_END,
};

struct bp_record {
    uint16_t type, units;
};

struct bp_state_header {
    char magic[16];
    uint32_t version;
    bp_ref base;        /* a forked child counts on from its parent, to know inherited blocks */
    uint64_t used;      /* bytes, this header included */
    uint64_t file_size; /* less than `used` once the file could not grow */
    uint64_t started_us, dropped;
    uint32_t pid, ppid;

    /* The process's balance, on a cache line of its own. */
    int64_t live_blocks, live_bytes, peak_blocks, peak_bytes;
    uint64_t peak_us, exact_shares;
    uint64_t hidden_pointers; /* version 2; set by a scan */
    uint64_t is_swift;        /* version 2; set with the verdict */

    uint64_t now_us, sample_us;
    uint32_t sampling; /* a lock on the timeline, which nobody waits for */
    uint32_t ending;
    int32_t status;
    uint32_t caveats;
    uint32_t verdict; /* the leak scan whose records count, or 0 */
    uint32_t guarded, unguarded;
    bp_ref executable;
    char name[80];
    struct bp_sample timeline[BP_TIMELINE_SAMPLES + 1]; /* `us` is 0 if unused */
};

struct bp_argument_record {
    struct bp_record record;
    char text[];
};

struct bp_module_record {
    struct bp_record record;
    uint32_t build_id_size;
    uint64_t size, mtime;
    uint8_t build_id[64];
    char path[];
};

struct bp_frame_record {
    struct bp_record record;
    bp_ref module;
    uint64_t address;
};

struct bp_stack_record {
    struct bp_record record;
    bp_ref parent, frame;
    bp_ref first_child; /* a stack or a site; only the running process reads this */
};

struct bp_literal_record {
    struct bp_record record;
    bp_ref invoke, builder;
    uint32_t flags;
    uint64_t size;
    uint8_t guarded;
    char signature[];
};

/* A captured word that pointed into a live frame when the block was copied. */
struct bp_watched_capture {
    uint32_t offset : 31;
    uint32_t owner_is_whole : 1; /* its function is in one piece */
    bp_ref owner;                /* the frame that it pointed into */
};

/* The stack that copied the running block, then the one that copied the block running there, and
 * so on. It ends at the first 0. */
struct bp_hops_record {
    bp_ref stacks[BP_MOST_HOPS];
};

/* What all threads share of a site. */
struct bp_site_record {
    struct bp_record record;
    uint8_t kind;
    uint8_t watched_count;
    bp_ref stack, literal, parent;
    uint32_t rises;
    uint64_t size;
    int64_t live, peak;
    uint64_t peak_us, reachable;
    struct bp_watched_capture watched[BP_WATCHED_CAPTURES];
    struct bp_hops_record queued_from; /* version 2 from here */
    /* Its first sample of each kind, plus 1; or 0. Many sites never have a second. */
    uint32_t first_ns[BP_TIME_KIND_COUNT];
    bp_ref next_at_stack, first_tally; /* only the running process reads these */
};

/* What a call stack's hash led to in the running process. */
struct bp_answer {
    uint64_t hash;
    void *value;
};

/* One thread's counts for a site. A thread that frees another's object counts it in its own tally,
 * so only the sum over a site's tallies makes sense. */
struct bp_tally {
    struct bp_record record;
    bp_ref site;
    uint64_t count, freed, invocations, freed_at_once, freed_uninvoked, freed_elsewhere;
    int64_t at_peak;     /* `count - freed` when the process's peak was `peak_mark` */
    int64_t peak_mark;   /* if the peak has risen since, `count - freed` has not changed */
    bp_ref last_release; /* may be a later record */

    /* Only the running process reads the rest, except `started`. */
    bp_ref self, literal;
    int32_t unshared; /* the part of `count - freed` that the site's `live` lacks */
    int32_t ceiling;  /* of `unshared`, above which it is time to settle */
    uint16_t maker;   /* its context, or 0 if that cannot be named in a note */
    bool is_watched;  /* as of the last look: its site has captures to check */
    uint8_t blocks;   /* with `bytes`, what one object adds to the process's balance */
    uint32_t bytes;
    uint32_t next_look;  /* the low half of the `count` at which a copy is next looked at */
    uint32_t started;    /* version 2: the low half of how many blocks had their first call */
    uint16_t next_timed; /* the low bits of the number of the next call to time */
    uint8_t runner;      /* if its copies are made by a queued block: 1 + where to look for that */
    uint8_t walks;       /* the low bits of how often its stack had to be walked */
    struct bp_answer usual_release; /* where its objects were last released */
};

struct bp_misuse_record {
    struct bp_record record;
    uint8_t kind, use, evidence, cell;
    bp_ref stack, literal, copy_site, release_site, ended;
    uint32_t offset;
    uint64_t count;
    uint8_t crashed;
    _Alignas(BP_UNIT) struct bp_hops_record queued_from; /* version 2 */
};

/* One bucket of a site's times. Each sample adds the events that it stands for. */
struct bp_time_record {
    struct bp_record record;
    bp_ref site;
    bp_ref behind; /* of waits: the site that ran meanwhile */
    uint8_t kind;
    uint64_t count, total_ns, samples;
};

struct bp_leak_record {
    struct bp_record record;
    uint32_t verdict;
    uint64_t roots, holder_bytes;
    uint64_t retained_bytes; /* version 2 from here */
    uint8_t fate, is_sole;
};

struct bp_member_record {
    struct bp_record record;
    bp_ref site;
    uint64_t count, references;
    uint8_t role;
};

struct bp_ledger_record {
    struct bp_record record;
    bp_ref site;
    uint64_t count;
};

struct bp_step_record {
    struct bp_record record;
    bp_ref site;
    uint64_t size, offset;
    uint8_t kind; /* version 2 from here */
    bp_ref frame;
    uint64_t entry, repeats;
    /* Two texts may follow: its type, and its field. */
};

struct bp_thread_record {
    struct bp_record record;
    uint32_t verdict; /* 0 for the main thread once it has left the others to run on */
    bp_ref stack;
};

_Static_assert(sizeof(struct bp_state_header) % 64 == 0 && sizeof(struct bp_tally) % 64 == 0,
               "threads must not share cache lines");
