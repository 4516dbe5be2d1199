/* analyzer/gate/occurrences.h: the separate rows of a profile that findings are made from.
 * A finding joins every way of reaching one faulty line. Suppressions work on the rows instead, so
 * that silencing one caller of that line does not silence the others. */
#pragma once
#include "analyzer/analysis/finding.h"

enum { BP_MOST_SUSPECTS = 8 };

struct bp_occurrence {
    enum bp_finding_kind kind;
    int32_t literal;                      /* may be BP_NONE */
    int32_t stacks[BP_MOST_SUSPECTS + 1]; /* the blamed copy or the misuse first; may be BP_NONE */
    size_t stack_count;                   /* at least 1 */
};

/* Returns true to take the occurrence out of the profile. */
typedef bool bp_occurrence_visitor(const struct bp_occurrence *occurrence, void *context);

/* Visits each root of a leak, each misuse and each site with reachable blocks. What only a removed
 * root kept alive goes with it. The profile is symbolized, and has not been analyzed yet. */
void bp_sift_occurrences(struct bp_profile *profile, bp_occurrence_visitor *visit, void *context);
