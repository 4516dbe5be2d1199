#include "analyzer/analysis/blame/ledger.h"

#include "analyzer/base/array.h"
#include "analyzer/profile/place.h"

/* Leaves room for the event that stands for all the unlisted ones. */
static bool has_room(const struct bp_events *events)
{
    return events->count + 1 < G_N_ELEMENTS(events->items);
}

static int compare_events(gconstpointer left, gconstpointer right, gpointer context)
{
    const struct bp_profile *profile = context;
    const struct bp_event *a = left, *b = right;
    int order = bp_place_compare(bp_site_place(profile, a->site), bp_site_place(profile, b->site));
    if (!order)
        order = BP_COMPARE(a->actor, b->actor);
    return order ? order
                 : bp_stack_compare(profile, profile->sites[a->site].stack,
                                    profile->sites[b->site].stack);
}

static int64_t total(const struct bp_events *events)
{
    int64_t sum = 0;
    for (size_t i = 0; i < events->count; i++)
        sum += events->items[i].count;
    return sum;
}

static void add_listed(struct bp_sorted_ledger *ledger, const struct bp_habits *habits,
                       const struct bp_leak_member *member)
{
    ledger->taken.items[ledger->taken.count++] =
        bp_describe_event(habits, member->site, member->count, 0);
    for (size_t i = 0; i < member->ledger_count; i++) {
        const struct bp_ledger_entry *entry = &member->ledger[i];
        if (entry->site == BP_NONE)
            continue;
        bool releases = habits->profile->sites[entry->site].kind == BP_SITE_RELEASE;
        struct bp_events *side = releases ? &ledger->given : &ledger->taken;
        if (has_room(side))
            side->items[side->count++] =
                bp_describe_event(habits, entry->site, entry->count, i + 1);
    }
    BP_SORT(ledger->taken.items + 1, ledger->taken.count - 1, compare_events, habits->profile);
    BP_SORT(ledger->given.items, ledger->given.count, compare_events, habits->profile);
}

/* The references that remain are known, and so is the net effect of what was not listed. */
static void add_unlisted(struct bp_sorted_ledger *ledger, const struct bp_habits *habits)
{
    int64_t change = ledger->remaining - (total(&ledger->taken) - total(&ledger->given));
    struct bp_events *side = change < 0 ? &ledger->given : &ledger->taken;
    if (change)
        side->items[side->count++] = bp_describe_event(habits, BP_NONE, ABS(change), SIZE_MAX);
}

static bool has_habit(const struct bp_events *events, const struct bp_habit *habit)
{
    for (size_t i = 0; i < events->count; i++) {
        if (events->items[i].habit == habit)
            return true;
    }
    return false;
}

static void add_skipped(struct bp_sorted_ledger *ledger, const struct bp_habits *habits,
                        int32_t literal)
{
    const GArray *releases = literal == BP_NONE ? NULL : habits->releases[literal];
    for (size_t i = 0; releases && i < releases->len && has_room(&ledger->skipped); i++) {
        const struct bp_habit *habit = &habits->items[g_array_index(releases, int32_t, i)];
        if (habit->count > habit->leaked_count && !has_habit(&ledger->given, habit))
            ledger->skipped.items[ledger->skipped.count++] =
                bp_describe_event(habits, habit->site, habit->count, SIZE_MAX);
    }
}

struct bp_sorted_ledger *bp_sort_ledger(const struct bp_habits *habits,
                                        const struct bp_leak_member *member)
{
    struct bp_sorted_ledger *ledger = g_new(struct bp_sorted_ledger, 1);
    ledger->taken.count = ledger->given.count = ledger->skipped.count = 0;
    ledger->remaining = MAX(member->references, 1);
    add_listed(ledger, habits, member);
    add_unlisted(ledger, habits);
    add_skipped(ledger, habits, habits->profile->sites[member->site].literal);
    return ledger;
}
