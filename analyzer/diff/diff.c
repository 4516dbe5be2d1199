#include "analyzer/diff/diff.h"

#include "analyzer/analysis/coverage.h"
#include "analyzer/base/array.h"
#include "analyzer/diff/match.h"

const char *const bp_change_names[] = {
    [BP_APPEARED] = "appeared",   [BP_GREW] = "grew",   [BP_SHRANK] = "shrank",
    [BP_GONE] = "gone",           [BP_FIXED] = "fixed", [BP_UNCHECKED] = "unchecked",
    [BP_UNCHANGED] = "unchanged",
};

const enum bp_measure bp_spot_measures[] = {BP_MEASURE_COPIES, BP_MEASURE_BYTES, BP_MEASURE_LIVE,
                                            BP_MEASURE_LEAKED};

static const struct bp_counts nothing;

int64_t bp_total_of(const struct bp_analysis *analysis, enum bp_measure measure)
{
    if (measure != BP_MEASURE_PEAK)
        return bp_measure_of(&analysis->totals, measure);
    int32_t process = analysis->peak_process;
    return process == BP_NONE ? 0 : analysis->profile->processes[process].peak_bytes;
}

bool bp_total_is_known(const struct bp_diff *diff, const struct bp_analysis *side,
                       enum bp_measure measure)
{
    return measure != BP_MEASURE_LEAKED ||
           (side == diff->new ? diff->knows_new_leaks : diff->knows_old_leaks);
}

static bool knows_leaks(const struct bp_analysis *side, const struct bp_analysis *other)
{
    return bp_count_checked(side->profile, BP_KINDS_LOST) &&
           !bp_why_less_was_seen(other->profile, side->profile, BP_KINDS_LOST);
}

static enum bp_change direction(int64_t old, int64_t new)
{
    return old == new ? BP_UNCHANGED : old < new ? BP_GREW : BP_SHRANK;
}

static int64_t growth(const struct bp_spot_change *change, enum bp_measure measure)
{
    return bp_measure_of(change->new, measure) - bp_measure_of(change->old, measure);
}

static void add_spot(struct bp_diff *diff, struct bp_spot_change change)
{
    for (size_t i = 0; i < BP_SPOT_MEASURE_COUNT; i++) {
        int64_t amount = growth(&change, bp_spot_measures[i]);
        if (!amount)
            continue;
        change.change = change.old == &nothing   ? BP_APPEARED
                        : change.new == &nothing ? BP_GONE
                                                 : direction(0, amount);
        *BP_APPEND(diff->spots, diff->spot_count) = change;
        return;
    }
    diff->unchanged_spots += change.old != &nothing && change.new != &nothing;
}

static int largest_change_first(const void *a, const void *b, void *ranking)
{
    if (*(const enum bp_ranking *)ranking == BP_RANK_BY_BYTES) {
        int64_t of_a = growth(a, BP_MEASURE_BYTES), of_b = growth(b, BP_MEASURE_BYTES);
        if (ABS(of_a) != ABS(of_b))
            return BP_COMPARE(ABS(of_b), ABS(of_a));
    }
    for (size_t i = 0; i < BP_SPOT_MEASURE_COUNT; i++) {
        int64_t of_a = growth(a, bp_spot_measures[i]), of_b = growth(b, bp_spot_measures[i]);
        if (ABS(of_a) != ABS(of_b))
            return BP_COMPARE(ABS(of_b), ABS(of_a));
    }
    return 0;
}

static void compare_spots(struct bp_diff *diff)
{
    const struct bp_hot_spots *old = &diff->old->hot_spots, *new = &diff->new->hot_spots;
    g_autofree int32_t *partners = bp_match_hot_spots(diff->old, diff->new);
    g_autofree bool *remains = g_new0(bool, old->count + 1);
    for (size_t i = 0; i < new->count; i++) {
        struct bp_spot_change change = {BP_UNCHANGED, diff->new, &new->items[i], &nothing,
                                        &new->items[i].counts};
        if (partners[i] != BP_NONE) {
            remains[partners[i]] = true;
            change.old = &old->items[partners[i]].counts;
        }
        add_spot(diff, change);
    }
    for (size_t i = 0; i < old->count; i++) {
        if (!remains[i])
            add_spot(diff, (struct bp_spot_change){BP_GONE, diff->old, &old->items[i],
                                                   &old->items[i].counts, &nothing});
    }
    BP_SORT(diff->spots, diff->spot_count, largest_change_first, &diff->new->options.ranking);
}

static bool could_have_shown(const struct bp_diff *diff, const struct bp_finding *finding)
{
    const struct bp_profile *old = diff->old->profile;
    struct bp_profile *new = diff->new->profile;
    unsigned kind = 1U << finding->kind;
    for (size_t i = 0; i < new->process_count; i++) {
        const struct bp_process *process = &new->processes[i];
        if (finding->process_count &&
            strcmp(process->name, old->processes[finding->processes[0]].name) == 0 &&
            bp_unchecked_kinds(new, process) & kind)
            return false;
    }
    return bp_count_checked(new, kind) && !bp_why_less_was_seen(old, new, kind);
}

static int by_change(const void *left, const void *right, G_GNUC_UNUSED void *context)
{
    const struct bp_finding_change *a = left, *b = right;
    return BP_COMPARE(a->change, b->change);
}

static void compare_findings(struct bp_diff *diff)
{
    const struct bp_findings *old = &diff->old->findings, *new = &diff->new->findings;
    g_autofree int32_t *partners = bp_match_findings(diff->old, diff->new);
    g_autofree bool *remains = g_new0(bool, old->count + 1);
    for (size_t i = 0; i < new->count; i++) {
        struct bp_finding_change change = {BP_APPEARED, diff->new, &new->items[i], 0,
                                           new->items[i].count};
        if (partners[i] != BP_NONE) {
            remains[partners[i]] = true;
            change.old_count = old->items[partners[i]].count;
            change.change = direction(change.old_count, change.new_count);
        }
        *BP_APPEND(diff->findings, diff->finding_count) = change;
    }
    for (size_t i = 0; i < old->count; i++) {
        const struct bp_finding *finding = &old->items[i];
        if (!remains[i])
            *BP_APPEND(diff->findings, diff->finding_count) = (struct bp_finding_change){
                could_have_shown(diff, finding) ? BP_FIXED : BP_UNCHECKED, diff->old, finding,
                finding->count, 0};
    }
    BP_SORT(diff->findings, diff->finding_count, by_change, NULL);
}

struct bp_diff bp_compare(const struct bp_analysis *old, const struct bp_analysis *new)
{
    struct bp_diff diff = {.old = old,
                           .new = new,
                           .knows_old_leaks = knows_leaks(old, new),
                           .knows_new_leaks = knows_leaks(new, old)};
    compare_spots(&diff);
    compare_findings(&diff);
    return diff;
}

void bp_diff_clear(struct bp_diff *diff)
{
    g_free(diff->spots);
    g_free(diff->findings);
    g_free(diff->regressions);
    *diff = (struct bp_diff){0};
}
