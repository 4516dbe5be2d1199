/* analyzer/gate/gaps.h: the evidence that is missing. With any gap, the gate cannot pass. */
#pragma once
#include "analyzer/gate/policy.h"

struct bp_gaps { /* an array as in array.h */
    struct bp_error *items;
    size_t count;
};

/* Adds a gap, for bp_fail() to describe. */
struct bp_error *bp_add_gap(struct bp_gaps *gaps);

/* False for a process that only had the runtime loaded, or that only forked and called exec. */
bool bp_process_used_blocks(const struct bp_process *process);

/* One gap stands for every process with the same cause. */
void bp_find_process_gaps(const struct bp_profile *profile, const struct bp_policy *policy,
                          struct bp_gaps *gaps);

/* A saved profile says nothing of a program that has been rebuilt since. */
void bp_find_stale_builds(const struct bp_profile *profile, struct bp_gaps *gaps);
