/* analyzer/gate/verdict.h: the gate's decision, which every format of `check` only draws.
 * It borrows all that it is made from. */
#pragma once
#include "analyzer/analysis/analysis.h"
#include "analyzer/analysis/match/traits.h"
#include "analyzer/gate/gaps.h"
#include "analyzer/gate/suppressions.h"

enum bp_check_status {
    BP_CHECK_PASSED,
    BP_CHECK_FAILED,
    BP_CHECK_NO_VERDICT = BP_EXIT_ERROR,
    BP_CHECK_COMMAND_FAILED,
};

enum bp_standing {
    BP_STANDING_FAILS,
    BP_STANDING_TOLERATED, /* not a kind that the policy fails on */
    BP_STANDING_KNOWN,     /* in the baseline */
    BP_STANDING_COUNT
};

struct bp_judged {
    const struct bp_finding *finding;
    enum bp_standing standing;
};

struct bp_spending {
    const char *name; /* "leaked bytes" */
    char *summary;    /* "leaked bytes: 2,048, over the budget of 1,024" */
    bool broken;
};

struct bp_verdict {
    /* Given by the caller: */
    const struct bp_analysis *analysis;
    const struct bp_gaps *gaps;
    const struct bp_suppressions *suppressions;
    const char *command_failure; /* "make exited with status 2", or NULL */
    const char *source_root;
    bool is_scan;

    /* Set by bp_judge(): */
    enum bp_check_status status;
    struct bp_judged *findings; /* with reachable blocks, if the policy fails on them */
    size_t finding_count, counts[BP_STANDING_COUNT];
    struct bp_trait_list traits;
    struct bp_spending budgets[BP_BUDGET_COUNT];
    size_t budget_count, broken_budgets;
    bool has_baseline;
    size_t unmatched_entries; /* of the baseline */
};

/* `baseline` may be NULL. It may also be `verdict->traits`, which accepts every finding. */
void bp_judge(struct bp_verdict *verdict, const struct bp_policy *policy,
              const struct bp_trait_list *baseline);
void bp_verdict_clear(struct bp_verdict *verdict);
