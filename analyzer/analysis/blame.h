/* analyzer/analysis/blame.h: which reference to a leaked block was never given back.
 * References are not told apart at run time, so this is inference: each release in the ledger is
 * paired with the acquisition that the evidence favours, and what is left over is blamed. The
 * result does not depend on the order of the profile's tables. */
#pragma once
#include "analyzer/analysis/blame/habits.h"

enum { BP_MOST_SUSPECTS = 4 };

struct bp_suspect {
    int32_t site; /* the member's own, or an extra reference from its ledger */
    bool certain; /* false in a toss-up: another suspect explains the ledger about as well */
};

/* The first suspect is the line to fix. Any others are further unbalanced references, or its
 * rivals in a toss-up. No two are at one place. */
struct bp_blame {
    struct bp_suspect suspects[BP_MOST_SUSPECTS];
    size_t count; /* at least 1 */
};

struct bp_blame bp_blame(const struct bp_habits *habits, const struct bp_leak_member *member);
