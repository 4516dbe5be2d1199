#include "analyzer/diff/diff.h"

#include "analyzer/analysis/coverage.h"
#include "analyzer/analysis/match/match.h"
#include "analyzer/base/array.h"
#include "analyzer/diff/paths.h"
#include "analyzer/profile/place.h"

const char *const bp_change_names[] = {
    [BP_APPEARED] = "appeared",   [BP_GREW] = "grew",   [BP_SHRANK] = "shrank",
    [BP_GONE] = "gone",           [BP_FIXED] = "fixed", [BP_UNCHECKED] = "unchecked",
    [BP_UNCHANGED] = "unchanged",
};

const enum bp_measure bp_spot_measures[] = {BP_MEASURE_COPIES, BP_MEASURE_BYTES, BP_MEASURE_LIVE,
                                            BP_MEASURE_LEAKED, BP_MEASURE_RUN,   BP_MEASURE_WAIT};

static const struct bp_counts nothing;

int64_t bp_total_of(const struct bp_analysis *analysis, enum bp_measure measure)
{
    return measure == BP_MEASURE_PEAK ? analysis->highest->peak_bytes
                                      : bp_measure_of(&analysis->totals, measure);
}

bool bp_total_is_known(const struct bp_diff *diff, const struct bp_analysis *side,
                       enum bp_measure measure)
{
    if (measure == BP_MEASURE_WAIT || measure == BP_MEASURE_RUN)
        return measure == BP_MEASURE_WAIT ? side->totals.wait_samples : side->totals.run_samples;
    return measure != BP_MEASURE_LEAKED ||
           (side == diff->new ? diff->knows_new_leaks : diff->knows_old_leaks);
}

bool bp_is_comparable(const struct bp_diff *diff, enum bp_measure measure)
{
    return bp_total_is_known(diff, diff->old, measure) &&
           bp_total_is_known(diff, diff->new, measure);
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

static enum bp_measure ranking_measure(enum bp_ranking ranking)
{
    return ranking == BP_RANK_BY_WAIT    ? BP_MEASURE_WAIT
           : ranking == BP_RANK_BY_RUN   ? BP_MEASURE_RUN
           : ranking == BP_RANK_BY_BYTES ? BP_MEASURE_BYTES
                                         : BP_MEASURE_COPIES;
}

/* Whoever ranks by a time wants to see smaller changes of it. */
static bool is_noise(const struct bp_diff *diff, const struct bp_spot_change *change,
                     enum bp_measure measure)
{
    enum { LEAST_US = 250000, LEAST_PART = 2, LEAST_RANKED_PART = 10 };
    int64_t amount = ABS(growth(change, measure));
    int64_t larger = MAX(bp_measure_of(change->old, measure), bp_measure_of(change->new, measure));
    if (!amount || (measure != BP_MEASURE_WAIT && measure != BP_MEASURE_RUN))
        return !amount;
    if (!bp_is_comparable(diff, measure))
        return true;
    if (measure == ranking_measure(diff->new->options.ranking))
        return amount < larger / LEAST_RANKED_PART;
    return measure == BP_MEASURE_WAIT || amount < LEAST_US || amount < larger / LEAST_PART;
}

static void add_spot(struct bp_diff *diff, struct bp_spot_change change)
{
    for (size_t i = 0; i < BP_SPOT_MEASURE_COUNT; i++) {
        int64_t amount = growth(&change, bp_spot_measures[i]);
        if (is_noise(diff, &change, bp_spot_measures[i]))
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
    for (size_t i = 0; i <= BP_SPOT_MEASURE_COUNT; i++) {
        enum bp_measure measure =
            i ? bp_spot_measures[i - 1] : ranking_measure(*(const enum bp_ranking *)ranking);
        int64_t of_a = growth(a, measure), of_b = growth(b, measure);
        if (ABS(of_a) != ABS(of_b))
            return BP_COMPARE(ABS(of_b), ABS(of_a));
    }
    return 0;
}

const struct bp_place *bp_spot_anchor(const struct bp_analysis *analysis,
                                      const struct bp_hot_spot *spot)
{
    if (analysis->options.grouping != BP_GROUP_BY_LITERAL)
        return spot->place;
    return bp_literal_place(analysis->profile, spot->literal);
}

static struct bp_trait_list spot_traits(const struct bp_analysis *analysis)
{
    struct bp_trait_list list = {.profile = analysis->profile};
    for (size_t i = 0; i < analysis->hot_spots.count; i++) {
        const struct bp_hot_spot *spot = &analysis->hot_spots.items[i];
        bp_add_site_traits(&list, bp_spot_anchor(analysis, spot), spot->literal, i);
    }
    return list;
}

static void compare_spots(struct bp_diff *diff)
{
    const struct bp_hot_spots *old = &diff->old->hot_spots, *new = &diff->new->hot_spots;
    g_auto(bp_trait_list) before = spot_traits(diff->old), after = spot_traits(diff->new);
    g_auto(bp_partners) partners = bp_match(&before, &after);
    for (size_t i = 0; i < new->count; i++) {
        int32_t partner = partners.of_new[i];
        add_spot(diff, (struct bp_spot_change){BP_UNCHANGED, diff->new, &new->items[i],
                                               partner == BP_NONE ? &nothing
                                                                  : &old->items[partner].counts,
                                               &new->items[i].counts, partner, (int32_t)i});
    }
    for (size_t i = 0; i < old->count; i++) {
        if (partners.of_old[i] == BP_NONE)
            add_spot(diff,
                     (struct bp_spot_change){BP_GONE, diff->old, &old->items[i],
                                             &old->items[i].counts, &nothing, (int32_t)i, BP_NONE});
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

/* Starts a change for each finding of one run, as if the other had none. */
static struct bp_trait_list add_findings(struct bp_diff *diff, const struct bp_analysis *analysis,
                                         bool is_new)
{
    struct bp_trait_list list = {.profile = analysis->profile};
    for (size_t i = 0; i < analysis->findings.count; i++) {
        const struct bp_finding *finding = &analysis->findings.items[i];
        bp_add_finding_traits(&list, finding, diff->finding_count);
        *BP_APPEND(diff->findings, diff->finding_count) =
            is_new ? (struct bp_finding_change){BP_UNCHANGED, analysis, finding, 0, finding->count}
                   : (struct bp_finding_change){BP_FIXED, analysis, finding, finding->count, 0};
    }
    return list;
}

/* An old finding may have become several, so each takes only its own count until `is_last`. */
static void inherit(struct bp_finding_change *new, struct bp_finding_change *old, bool is_last)
{
    int64_t share = is_last ? old->old_count : MIN(old->old_count, new->new_count - new->old_count);
    new->old_count += share;
    old->old_count -= share;
    old->change = BP_GONE; /* from the list */
}

static void compare_findings(struct bp_diff *diff)
{
    g_auto(bp_trait_list) after = add_findings(diff, diff->new, true),
                          before = add_findings(diff, diff->old, false);
    g_auto(bp_partners) partners = bp_match(&before, &after);
    struct bp_finding_change *changes = diff->findings;
    for (int is_last = 0; is_last <= 1; is_last++) {
        for (size_t i = 0; i < after.count; i++) {
            struct bp_finding_change *change = &changes[after.entries[i].item];
            if (partners.of_new[i] == BP_NONE)
                change->change = BP_APPEARED;
            else
                inherit(change, &changes[partners.of_new[i]], is_last);
        }
        for (size_t i = 0; i < before.count; i++) {
            if (partners.of_old[i] != BP_NONE)
                inherit(&changes[partners.of_old[i]], &changes[before.entries[i].item], is_last);
        }
    }
    size_t count = diff->finding_count;
    diff->finding_count = 0;
    for (size_t i = 0; i < count; i++) {
        struct bp_finding_change *change = &changes[i];
        if (change->change == BP_UNCHANGED)
            change->change = direction(change->old_count, change->new_count);
        else if (change->change == BP_FIXED && !could_have_shown(diff, change->finding))
            change->change = BP_UNCHECKED;
        if (change->change != BP_GONE)
            changes[diff->finding_count++] = *change;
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
    bp_compare_paths(&diff);
    return diff;
}

void bp_diff_clear(struct bp_diff *diff)
{
    g_free(diff->spots);
    g_free(diff->findings);
    g_free(diff->paths);
    g_free(diff->regressions);
    *diff = (struct bp_diff){0};
}
