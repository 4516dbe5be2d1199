#include "analyzer/gate/verdict.h"

#include "analyzer/analysis/match/match.h"
#include "analyzer/base/array.h"
#include "analyzer/base/text.h"

static void add_findings(struct bp_verdict *verdict, const struct bp_findings *findings,
                         unsigned kinds)
{
    for (size_t i = 0; i < findings->count; i++) {
        const struct bp_finding *finding = &findings->items[i];
        struct bp_judged *judged = BP_APPEND(verdict->findings, verdict->finding_count);
        judged->finding = finding;
        judged->standing =
            bp_kinds_have(kinds, finding->kind) ? BP_STANDING_FAILS : BP_STANDING_TOLERATED;
        bp_add_finding_traits(&verdict->traits, finding, verdict->finding_count - 1);
    }
}

static void excuse_known(struct bp_verdict *verdict, const struct bp_trait_list *baseline)
{
    g_auto(bp_partners) partners = bp_match(baseline, &verdict->traits);
    g_autofree bool *is_new = g_new0(bool, verdict->finding_count);
    verdict->has_baseline = true;
    for (size_t i = 0; i < baseline->count; i++)
        verdict->unmatched_entries += partners.of_old[i] == BP_NONE;
    for (size_t i = 0; i < verdict->traits.count; i++)
        is_new[verdict->traits.entries[i].item] |= partners.of_new[i] == BP_NONE;
    for (size_t i = 0; i < verdict->finding_count; i++) {
        if (!is_new[i])
            verdict->findings[i].standing = BP_STANDING_KNOWN;
    }
}

static void check_budgets(struct bp_verdict *verdict, const int64_t *limits)
{
    const struct bp_analysis *analysis = verdict->analysis;
    const struct {
        const char *name;
        int64_t amount;
    } spent[BP_BUDGET_COUNT] = {
        [BP_BUDGET_LEAKED_BYTES] = {"leaked bytes", analysis->totals.leaked_bytes},
        [BP_BUDGET_COPIES] = {"copies", analysis->totals.copies},
        [BP_BUDGET_PEAK_BYTES] = {"peak bytes", analysis->highest->peak_bytes},
    };
    for (size_t i = 0; i < BP_BUDGET_COUNT; i++) {
        if (limits[i] == BP_NO_LIMIT)
            continue;
        bool broken = spent[i].amount > limits[i];
        char *summary = g_strdup_printf("%s: %s, %s the budget of %s", spent[i].name,
                                        bp_number(spent[i].amount).text, broken ? "over" : "within",
                                        bp_number(limits[i]).text);
        verdict->budgets[verdict->budget_count++] =
            (struct bp_spending){spent[i].name, summary, broken};
        verdict->broken_budgets += broken;
    }
}

static enum bp_check_status decide(const struct bp_verdict *verdict)
{
    if (verdict->counts[BP_STANDING_FAILS] || verdict->broken_budgets)
        return BP_CHECK_FAILED;
    if (verdict->gaps->count)
        return BP_CHECK_NO_VERDICT;
    return verdict->command_failure ? BP_CHECK_COMMAND_FAILED : BP_CHECK_PASSED;
}

void bp_judge(struct bp_verdict *verdict, const struct bp_policy *policy,
              const struct bp_trait_list *baseline)
{
    verdict->traits.profile = verdict->analysis->profile;
    add_findings(verdict, &verdict->analysis->findings, policy->kinds);
    if (bp_kinds_have(policy->kinds, BP_FINDING_REACHABLE))
        add_findings(verdict, &verdict->analysis->reachable, policy->kinds);
    if (baseline)
        excuse_known(verdict, baseline);
    for (size_t i = 0; i < verdict->finding_count; i++)
        verdict->counts[verdict->findings[i].standing]++;
    check_budgets(verdict, policy->limits);
    verdict->status = decide(verdict);
}

void bp_verdict_clear(struct bp_verdict *verdict)
{
    for (size_t i = 0; i < verdict->budget_count; i++)
        g_free(verdict->budgets[i].summary);
    bp_trait_list_clear(&verdict->traits);
    g_free(verdict->findings);
}
