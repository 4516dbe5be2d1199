#include "analyzer/analysis/blame/habits.h"

#include "analyzer/base/array.h"
#include "analyzer/base/index_map.h"
#include "analyzer/profile/place.h"

typedef void member_visitor(struct bp_habits *habits, const struct bp_leak_member *member);

static void each_member(struct bp_habits *habits, member_visitor *visit)
{
    const struct bp_profile *profile = habits->profile;
    for (size_t i = 0; i < profile->leak_count; i++) {
        for (size_t j = 0; j < profile->leaks[i].member_count; j++)
            visit(habits, &profile->leaks[i].members[j]);
    }
}

bool bp_member_was_retained(const struct bp_profile *profile, const struct bp_leak_member *member)
{
    for (size_t i = 0; i < member->ledger_count; i++) {
        int32_t site = member->ledger[i].site;
        if (site != BP_NONE && profile->sites[site].kind == BP_SITE_RETAIN)
            return true;
    }
    return false;
}

static void select_literal(struct bp_habits *habits, const struct bp_leak_member *member)
{
    int32_t literal = habits->profile->sites[member->site].literal;
    if (literal != BP_NONE && !habits->releases[literal] &&
        bp_member_was_retained(habits->profile, member))
        habits->releases[literal] = g_array_new(FALSE, FALSE, sizeof(int32_t));
}

static void add_site(struct bp_habits *habits, GHashTable *index_by_key, int32_t index)
{
    const struct bp_profile *profile = habits->profile;
    const struct bp_site *site = &profile->sites[index];
    const struct bp_place *place = bp_site_place(profile, index);
    g_autofree char *key =
        g_strdup_printf("%d %d %d %d %d", site->kind, site->literal, place ? place->id : BP_NONE,
                        site->parent != BP_NONE, bp_stack_callee(profile, site->stack) != NULL);
    int32_t found = habits->by_site[index] = bp_text_map_intern(index_by_key, key, habits->count);
    if ((size_t)found == habits->count) {
        BP_APPEND(habits->items, habits->count)->site = index;
        if (site->kind == BP_SITE_RELEASE)
            g_array_append_val(habits->releases[site->literal], found);
    }
    g_assert(habits->items);
    struct bp_habit *habit = &habits->items[found];
    if (bp_stack_compare(profile, site->stack, profile->sites[habit->site].stack) < 0)
        habit->site = index;
    habit->count += site->count;
    habit->freed += site->freed;
}

static struct bp_habit *habit_of(const struct bp_habits *habits, int32_t site)
{
    bool has_one = site != BP_NONE && habits->by_site[site] != BP_NONE;
    return has_one ? &habits->items[habits->by_site[site]] : NULL;
}

const struct bp_habit *bp_habit_of(const struct bp_habits *habits, int32_t site)
{
    return habit_of(habits, site);
}

static void count_leaked_events(struct bp_habits *habits, const struct bp_leak_member *member)
{
    for (size_t i = 0; i < member->ledger_count; i++) {
        struct bp_habit *habit = habit_of(habits, member->ledger[i].site);
        if (habit)
            habit->leaked_count += member->ledger[i].count;
    }
}

static void mark_last_releases(struct bp_habits *habits)
{
    for (size_t i = 0; i < habits->profile->site_count; i++) {
        struct bp_habit *habit = habit_of(habits, habits->profile->sites[i].last_release);
        if (habit)
            habit->frees = true;
    }
}

struct bp_habits *bp_habits_new(const struct bp_profile *profile)
{
    struct bp_habits *habits = g_new0(struct bp_habits, 1);
    habits->profile = profile;
    habits->by_site = g_new(int32_t, profile->site_count);
    habits->releases = g_new0(GArray *, profile->literal_count);
    each_member(habits, select_literal);
    g_autoptr(GHashTable) index_by_key = bp_text_map_new();
    for (size_t i = 0; i < profile->site_count; i++) {
        int32_t literal = profile->sites[i].literal;
        habits->by_site[i] = BP_NONE;
        if (literal != BP_NONE && habits->releases[literal])
            add_site(habits, index_by_key, (int32_t)i);
    }
    each_member(habits, count_leaked_events);
    mark_last_releases(habits);
    return habits;
}

void bp_habits_free(struct bp_habits *habits)
{
    for (size_t i = 0; i < habits->profile->literal_count; i++)
        g_clear_pointer(&habits->releases[i], g_array_unref);
    g_free(habits->releases);
    g_free(habits->by_site);
    g_free(habits->items);
    g_free(habits);
}
