/* analyzer/analysis/blame.h: which copy of a block was never released, or which release had no
 * copy. References are not told apart at run time, so this is inference, and says when it is a
 * guess. The result does not depend on the order of the profile's tables. */
#pragma once
#include "analyzer/analysis/blame/event.h"
#include "analyzer/analysis/finding.h"

/* A ledger, with its suspects first and the likeliest of them in front. */
struct bp_blame {
    struct bp_event *events;
    size_t count, suspect_count; /* both at least 1 */
    int64_t unlisted;            /* events past the ledger's bound */
};

struct bp_blame bp_blame_leak(const struct bp_profile *profile,
                              const struct bp_leak_member *member);

/* A freed block keeps no ledger, so this one is of all the blocks of the misuse's literal in its
 * process, and serves for each of their over-releases. */
struct bp_blame bp_blame_over_releases(const struct bp_profile *profile,
                                       const struct bp_misuse *misuse);

/* Appends the events to the finding's ledger. */
void bp_blame_draft_ledger(struct bp_profile *profile, const struct bp_blame *blame,
                           struct bp_finding *finding);

void bp_blame_clear(struct bp_blame *blame);

typedef struct bp_blame bp_blame;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(bp_blame, bp_blame_clear)
