#include "analyzer/analysis/blame.h"

#include "analyzer/analysis/blame/evidence.h"
#include "analyzer/analysis/blame/ledger.h"
#include "analyzer/base/array.h"
#include "analyzer/profile/place.h"

/* Columns are acquisitions. Rows are releases, and last the references that remain. */
struct inquiry {
    const struct bp_profile *profile;
    const struct bp_events *taken;
    struct bp_transport pairing;
};

static void pair_up(struct bp_transport *pairing, const struct bp_habits *habits,
                    const struct bp_leak_member *member, const struct bp_sorted_ledger *ledger)
{
    size_t last = ledger->given.count;
    pairing->rows = last + 1;
    pairing->columns = ledger->taken.count;
    for (size_t row = 0; row < last; row++)
        pairing->supply[row] = ledger->given.items[row].count;
    pairing->supply[last] = ledger->remaining;
    for (size_t column = 0; column < pairing->columns; column++) {
        const struct bp_event *taken = &ledger->taken.items[column];
        pairing->demand[column] = taken->count;
        for (size_t row = 0; row < last; row++)
            pairing->gain[row][column] = bp_weigh_pair(member, taken, &ledger->given.items[row]);
        pairing->gain[last][column] =
            bp_weigh_suspect(habits, member, taken, ledger->skipped.items, ledger->skipped.count);
    }
    bp_transport_solve(pairing);
}

static int64_t left_over(const struct inquiry *inquiry, size_t column)
{
    return inquiry->pairing.flow[inquiry->pairing.rows - 1][column];
}

static bool is_same_place(const struct bp_profile *profile, int32_t a, int32_t b)
{
    return bp_place_compare(bp_site_place(profile, a), bp_site_place(profile, b)) == 0;
}

static void add_suspect(struct bp_blame *blame, const struct bp_profile *profile, int32_t site,
                        bool certain)
{
    for (size_t i = 0; i < blame->count; i++) {
        if (is_same_place(profile, blame->suspects[i].site, site))
            return;
    }
    if (blame->count < BP_MOST_SUSPECTS)
        blame->suspects[blame->count++] = (struct bp_suspect){site, certain};
}

static bool is_rival(const struct inquiry *inquiry, size_t blamed, size_t other)
{
    const struct bp_event *events = inquiry->taken->items;
    return events[other].site != BP_NONE && !left_over(inquiry, other) &&
           !is_same_place(inquiry->profile, events[blamed].site, events[other].site) &&
           bp_transport_regret(&inquiry->pairing, blamed, other) < BP_DECISIVE_POINTS;
}

static void accuse(struct bp_blame *blame, const struct inquiry *inquiry, size_t column)
{
    const struct bp_events *taken = inquiry->taken;
    int32_t rivals[BP_MOST_SUSPECTS - 1];
    size_t rival_count = 0;
    for (size_t other = 0; other < taken->count && rival_count < G_N_ELEMENTS(rivals); other++) {
        if (is_rival(inquiry, column, other))
            rivals[rival_count++] = taken->items[other].site;
    }
    add_suspect(blame, inquiry->profile, taken->items[column].site, rival_count == 0);
    for (size_t i = 0; i < rival_count; i++)
        add_suspect(blame, inquiry->profile, rivals[i], false);
}

/* The program's own references come first, and among them those that leak most. */
static int compare_columns(gconstpointer left, gconstpointer right, gpointer context)
{
    const struct inquiry *inquiry = context;
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    int order = BP_COMPARE(inquiry->taken->items[a].actor, inquiry->taken->items[b].actor);
    return order ? order : BP_COMPARE(left_over(inquiry, b), left_over(inquiry, a));
}

static struct bp_blame conclude(const struct inquiry *inquiry)
{
    const struct bp_event *events = inquiry->taken->items;
    size_t unpaired[BP_TRANSPORT_MAX] = {0}, count = 0;
    for (size_t column = 0; column < inquiry->taken->count; column++) {
        if (left_over(inquiry, column) && events[column].site != BP_NONE)
            unpaired[count++] = column;
    }
    BP_SORT(unpaired, count, compare_columns, inquiry);
    struct bp_blame blame = {0};
    for (size_t i = 0; i < count; i++) {
        /* A holder's reference remains because the holder leaked, which is no second mistake. */
        if (i == 0 || events[unpaired[i]].actor != BP_ACTOR_HOLDER)
            accuse(&blame, inquiry, unpaired[i]);
    }
    if (!blame.count)
        add_suspect(&blame, inquiry->profile, events[0].site, false);
    return blame;
}

struct bp_blame bp_blame(const struct bp_habits *habits, const struct bp_leak_member *member)
{
    if (!bp_member_was_retained(habits->profile, member))
        return (struct bp_blame){{{member->site, true}}, 1};
    g_autofree struct bp_sorted_ledger *ledger = bp_sort_ledger(habits, member);
    g_autofree struct inquiry *inquiry = g_new(struct inquiry, 1);
    inquiry->profile = habits->profile;
    inquiry->taken = &ledger->taken;
    pair_up(&inquiry->pairing, habits, member, ledger);
    return conclude(inquiry);
}
