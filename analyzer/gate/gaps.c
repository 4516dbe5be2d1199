#include "analyzer/gate/gaps.h"

#include "analyzer/analysis/coverage.h"
#include "analyzer/base/array.h"

struct bp_error *bp_add_gap(struct bp_gaps *gaps)
{
    return BP_APPEND(gaps->items, gaps->count);
}

static unsigned kinds_needed(const struct bp_policy *policy)
{
    const int64_t *limits = policy->limits;
    bool counts_matter =
        limits[BP_BUDGET_COPIES] != BP_NO_LIMIT || limits[BP_BUDGET_PEAK_BYTES] != BP_NO_LIMIT;
    return policy->kinds | (limits[BP_BUDGET_LEAKED_BYTES] != BP_NO_LIMIT ? BP_KINDS_LOST : 0) |
           (counts_matter ? BP_KINDS_COUNTS : 0);
}

void bp_find_process_gaps(struct bp_profile *profile, const struct bp_policy *policy,
                          struct bp_gaps *gaps)
{
    unsigned kinds = kinds_needed(policy);
    g_autofree bool *ignored = g_new0(bool, profile->process_count + 1);
    bool any_checked = false;
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct bp_process *process = &profile->processes[i];
        ignored[i] = process->executable != BP_NONE &&
                     bp_policy_ignores(policy, profile->modules[process->executable].path);
        any_checked |=
            bp_process_used_blocks(process) && !(bp_unchecked_kinds(profile, process) & kinds);
    }
    /* No option lets the gate pass on nothing at all. */
    struct bp_blind_spots spots = bp_find_blind_spots(profile, kinds, any_checked ? ignored : NULL);
    for (size_t i = 0; i < spots.count; i++) {
        const struct bp_blind_spot *spot = &spots.items[i];
        bool allowed = policy->allow_killed && spot->is_cut_short;
        if (allowed && any_checked)
            continue;
        struct bp_error *gap = bp_add_gap(gaps);
        bp_fail(gap, "%s", spot->cause);
        bp_error_mend(gap, "%s",
                      allowed ? "even with --allow-killed, one process must reach its verdict"
                              : spot->mend);
    }
    g_free(spots.items);
}

void bp_find_stale_builds(const struct bp_profile *profile, struct bp_gaps *gaps)
{
    for (size_t i = 0; i < profile->module_count; i++) {
        const struct bp_module *module = &profile->modules[i];
        if (module->system || module->symbols != BP_SYMBOLS_REBUILT)
            continue;
        struct bp_error *gap = bp_add_gap(gaps);
        bp_fail(gap, "a profile is stale: %s was rebuilt after it was recorded", module->path);
        bp_error_mend(gap, "record into an empty folder, or use 'blockprof check -- COMMAND'");
        return;
    }
}
