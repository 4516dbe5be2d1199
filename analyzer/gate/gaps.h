/* analyzer/gate/gaps.h: the evidence that is missing. With any gap, the gate cannot pass. */
#pragma once
#include "analyzer/gate/policy.h"

struct bp_gaps { /* an array as in array.h */
    struct bp_error *items;
    size_t count;
};

/* Adds a gap, for bp_fail() to describe. */
struct bp_error *bp_add_gap(struct bp_gaps *gaps);

/* The blind spots that the policy cannot live with. The profile has been through bp_symbolize(). */
void bp_find_process_gaps(struct bp_profile *profile, const struct bp_policy *policy,
                          struct bp_gaps *gaps);

/* A saved profile says nothing of a program that has been rebuilt since. */
void bp_find_stale_builds(const struct bp_profile *profile, struct bp_gaps *gaps);
