/* analyzer/analysis/coverage.h: what a run could not see. This is the one rule for it: the notes,
 * the gate, `diff` and the page all ask here whether a process was checked for a kind of finding.
 */
#pragma once
#include "analyzer/analysis/finding.h"

/* Beside the kinds of finding, a set may have these. */
enum {
    BP_KINDS_COUNTS = 1 << BP_FINDING_KIND_COUNT, /* the totals are whole */
    BP_KINDS_REMARKS = BP_KINDS_COUNTS << 1,      /* every blind spot has this */
};

/* One reason why some processes were not checked. Its text belongs to the profile. */
struct bp_blind_spot {
    const char *name;  /* a stable word */
    const char *cause; /* a clause that names the processes */
    const char *mend;  /* a clause */
    bool is_cut_short; /* they were killed, or are still running */
};

struct bp_blind_spots { /* an array as in array.h */
    struct bp_blind_spot *items;
    size_t count;
};

/* False for a process that only had the runtime loaded, or that only forked and called exec.
 * Swift's closures count, though they are not blocks. */
bool bp_process_used_blocks(const struct bp_process *process);

/* False for a run that is known only from the launcher. */
bool bp_process_was_recorded(const struct bp_process *process);

/* The kinds that may be there and yet not be reported. */
unsigned bp_unchecked_kinds(const struct bp_profile *profile, const struct bp_process *process);

/* How many processes were checked for all of `kinds`. */
size_t bp_count_checked(const struct bp_profile *profile, unsigned kinds);

/* Why any of `kinds` went unchecked. `left_out` is NULL, or has an entry for each process. */
struct bp_blind_spots bp_find_blind_spots(struct bp_profile *profile, unsigned kinds,
                                          const bool *left_out);

/* Why `new` saw less of `kinds` than `old` did, as a clause; or NULL. */
const char *bp_why_less_was_seen(const struct bp_profile *old, struct bp_profile *new,
                                 unsigned kinds);
