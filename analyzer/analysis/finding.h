/* analyzer/analysis/finding.h: one bug, with everything that explains it.
 * Places and text belong to the profile. Any place may be NULL, and any index BP_NONE. */
#pragma once
#include "analyzer/profile/profile.h"

/* clang-format off */
#define BP_FINDING_KINDS(X)                               \
    X(BP_FINDING_STACK_ESCAPE, "stack-escape")            \
    X(BP_FINDING_USE_AFTER_RELEASE, "use-after-release")  \
    X(BP_FINDING_OVER_RELEASE, "over-release")            \
    X(BP_FINDING_RETAIN_CYCLE, "retain-cycle")            \
    X(BP_FINDING_LEAK, "leak")                            \
    X(BP_FINDING_ABANDONED, "abandoned")                  \
    X(BP_FINDING_POSSIBLE_LEAK, "possible-leak")          \
    X(BP_FINDING_DANGLING_CAPTURE, "dangling-capture")    \
    X(BP_FINDING_STACK_RELEASE, "stack-release")          \
    X(BP_FINDING_REACHABLE, "reachable")

enum bp_finding_kind { BP_FINDING_KINDS(BP_ENUMERATOR) BP_FINDING_KIND_COUNT }; /* gravest first */
/* clang-format on */

/* A set of kinds: bit N is enum bp_finding_kind N. */
enum {
    BP_KINDS_LOST = 1 << BP_FINDING_LEAK | 1 << BP_FINDING_RETAIN_CYCLE,
    BP_KINDS_LATE = 1 << BP_FINDING_OVER_RELEASE | 1 << BP_FINDING_USE_AFTER_RELEASE,
    BP_KINDS_ERRORS = BP_KINDS_LOST | BP_KINDS_LATE | 1 << BP_FINDING_STACK_ESCAPE,
    BP_KINDS_STRANDED = 1 << BP_FINDING_ABANDONED | 1 << BP_FINDING_POSSIBLE_LEAK,
    BP_KINDS_WARNINGS =
        BP_KINDS_STRANDED | 1 << BP_FINDING_DANGLING_CAPTURE | 1 << BP_FINDING_STACK_RELEASE,
    BP_KINDS_UNRELEASED = BP_KINDS_LOST | BP_KINDS_STRANDED | 1 << BP_FINDING_REACHABLE,
};

static inline bool bp_kinds_have(unsigned kinds, enum bp_finding_kind kind)
{
    return kinds >> kind & 1;
}

enum bp_severity { BP_SEVERITY_ERROR, BP_SEVERITY_WARNING, BP_SEVERITY_NOTE };
enum bp_trace_role { BP_TRACE_USE, BP_TRACE_UNBALANCED, BP_TRACE_COPY, BP_TRACE_RELEASE };
enum bp_object_kind {
    BP_OBJECT_BLOCK,
    BP_OBJECT_CELL,
    BP_OBJECT_MALLOC,
    BP_OBJECT_DISPATCH,
    BP_OBJECT_ROOT,
    BP_OBJECT_INSTANCE,
    BP_OBJECT_LIBRARYS,
    BP_OBJECT_CLOSURE
};

extern const char *const bp_finding_kind_names[],
    *const bp_severity_names[], *const bp_trace_role_names[],
                                    *const bp_object_kind_names[]; /* end with NULL */

/* A stack that matters. Stacks with the same role and the same user's place are one trace. */
struct bp_trace {
    enum bp_trace_role role;
    const char *label; /* "invoked", "last released" */
    int32_t stack;     /* the most frequent of them */
    const struct bp_place *place;
    int64_t count;
    const struct bp_hops *queued_from; /* may be NULL */
};

/* Leaked objects of one literal, made at one place. */
struct bp_member {
    enum bp_object_kind kind;
    enum bp_role role;
    const char *name; /* the literal's, or "__block variable 'total'" */
    int32_t literal;
    const struct bp_place *place; /* of the copy */
    int64_t count, bytes;
};

/* References to the root blocks that were taken or given back at one place. */
struct bp_ledger_line {
    enum bp_site_kind kind; /* the first copy, an extra reference, a release or a cell move */
    const char *label;      /* "Block_copy", "dispatch_async", "captured by a block" */
    int32_t stack;
    const struct bp_place *place;
    const struct bp_place *client; /* its caller, if the label names that */
    int64_t change;                /* positive when taken */
    bool unbalanced;
    bool doubtful; /* it is only a suspect */
};

/* A step of a cycle or a path, as it is shown. */
struct bp_link {
    enum bp_object_kind kind;
    const char *name;
    const char *edge; /* how it holds the next step: "captures 'self' (shared_ptr<Job>)" */
    int32_t literal;
    const struct bp_capture *capture; /* that edge, for a block with debug information */
    const char *field;                /* or else its name, if that is known: ".on_close" */
    const struct bp_place *place;     /* of a block's copy */
    int64_t size, repeats;
};

struct bp_links {
    struct bp_link *items;
    size_t count;
};

#define BP_CAPTURES_SELF "captures self"
#define BP_PATH_ARROW " -> "

/* A shortest way from a root to some of the blocks. */
struct bp_path {
    const char *text;    /* "route_table[3] -> struct session.on_close -> block" */
    const char *pattern; /* the same with [*] for each index */
    int64_t count, retained_bytes;
};

struct bp_finding {
    enum bp_finding_kind kind;
    enum bp_severity severity;
    int64_t count; /* blocks for a leak, a cycle or reachable blocks; otherwise occurrences */
    /* Hexadecimal, and unique in an analysis. It holds no address, line number or folder, so it
     * survives rebuilds, other checkouts and edits elsewhere. */
    const char *identity;
    const char *title;             /* one line, with no full stop */
    const char *explanation;       /* sentences */
    const char *fix;               /* one sentence */
    const struct bp_place *place;  /* the line to fix */
    const struct bp_place *client; /* of that line in the ledger */
    int32_t literal;
    struct bp_trace *traces; /* the one that matters most is first */
    size_t trace_count;
    int32_t *stacks; /* of reachable blocks: each at which they were copied */
    size_t stack_count;
    int32_t *processes;
    size_t process_count;
    struct bp_ledger_line *ledger; /* for leaks, cycles and over-releases */
    size_t ledger_count;

    /* Leaks, cycles and reachable blocks: */
    int64_t cells, bytes, holder_bytes;
    int64_t retained_bytes;    /* all the memory that the fix would free */
    int64_t unlisted_events;   /* of the ledger, past its bound */
    struct bp_member *members; /* roots first */
    size_t member_count;
    struct bp_links cycle; /* the last step holds the first */
    struct bp_path *paths; /* those that retain most come first */
    size_t path_count;
    const char *keeper; /* the type of the lost dispatch object that holds the block */
    const char *holder; /* the class of the lost object that holds it */
    const struct bp_place
        *owner;          /* of a possible leak: the running function; NULL for the kernel */
    const char *subject; /* of a Swift cycle: the class that `count` counts, or NULL for closures */
    const struct bp_place *test; /* the test that made it, if a stack shows that */
    bool is_swift;
    bool is_unprofiled; /* so its place is the literal's, and not a copy's */

    /* Misuses: */
    const struct bp_misuse *misuse; /* the most telling of those joined here */
    const struct bp_place *ended;   /* in the function whose frame ended */
    bool crashed;
};

struct bp_findings {
    struct bp_finding
        *items; /* gravest kind first, then those that retain most, then in source order */
    size_t count;
};

void bp_findings_clear(struct bp_findings *findings);
