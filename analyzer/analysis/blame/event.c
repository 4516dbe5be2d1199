#include "analyzer/analysis/blame/event.h"

#include "analyzer/analysis/blame/names.h"
#include "analyzer/profile/place.h"

static enum bp_actor find_actor(const struct bp_profile *profile, const struct bp_site *site)
{
    if (site->parent != BP_NONE)
        return BP_ACTOR_HOLDER;
    struct bp_walk walk = bp_walk_stack(profile, site->stack);
    const struct bp_place *innermost = bp_walk_next(&walk);
    if (!innermost || !innermost->system)
        return BP_ACTOR_PROGRAM;
    const struct bp_place *callee = bp_stack_callee(profile, site->stack);
    bool made_for_caller = site->kind == BP_SITE_COPY && callee && bp_name_hands_over(callee->name);
    return made_for_caller ? BP_ACTOR_PROGRAM : BP_ACTOR_LIBRARY;
}

static void find_calls(const struct bp_profile *profile, int32_t stack, struct bp_event *event)
{
    const struct bp_place *own = bp_stack_place(profile, stack), *place;
    if (!own || own->system)
        return;
    struct bp_walk walk = bp_walk_stack(profile, stack);
    while (event->call_count < BP_NEAR_CALLS && (place = bp_walk_next(&walk))) {
        if (!place->system)
            event->calls[event->call_count++] =
                (struct bp_activation){place, profile->stacks[walk.stack].parent};
    }
}

static void read_statement(enum bp_site_kind kind, struct bp_event *event)
{
    const struct bp_place *place = event->calls[0].place;
    if (kind == BP_SITE_RELEASE) {
        event->statement = bp_read_release(place->source);
        return;
    }
    event->statement = bp_read_acquisition(place->source);
    event->hands_over = event->statement.returns ||
                        (!event->statement.target.is_field && !event->statement.callee[0] &&
                         place->function && bp_name_hands_over(place->name));
}

struct bp_event bp_describe_event(const struct bp_habits *habits, int32_t site, int64_t count,
                                  size_t order)
{
    struct bp_event event = {.site = site,
                             .count = count,
                             .order = order,
                             .actor = BP_ACTOR_UNLISTED,
                             .holder = BP_NONE,
                             .habit = bp_habit_of(habits, site)};
    if (site == BP_NONE)
        return event;
    const struct bp_profile *profile = habits->profile;
    const struct bp_site *row = &profile->sites[site];
    event.actor = find_actor(profile, row);
    if (event.actor == BP_ACTOR_HOLDER)
        event.holder = profile->sites[row->parent].literal;
    if (event.actor == BP_ACTOR_PROGRAM)
        find_calls(profile, row->stack, &event);
    if (event.call_count)
        read_statement(row->kind, &event);
    return event;
}

const char *bp_event_function(const struct bp_event *event)
{
    if (event->statement.callee[0])
        return event->statement.callee;
    return event->call_count && event->calls[0].place->function ? event->calls[0].place->name
                                                                : NULL;
}
