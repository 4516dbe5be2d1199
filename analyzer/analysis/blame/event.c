#include "analyzer/analysis/blame/event.h"

#include "analyzer/profile/place.h"

static enum bp_actor find_actor(const struct bp_profile *profile, const struct bp_event *event)
{
    const struct bp_place *callee = bp_stack_callee(profile, event->stack);
    if (callee && event->kind == BP_SITE_COPY && strstr(callee->name, "dispatch_block_create"))
        return BP_ACTOR_PROGRAM; /* its caller owns the result */
    return callee || (event->place && event->place->system) ? BP_ACTOR_LIBRARY : BP_ACTOR_PROGRAM;
}

static const struct bp_place *find_caller(const struct bp_profile *profile,
                                          const struct bp_event *event)
{
    struct bp_walk walk = bp_walk_callers(profile, event->stack);
    const struct bp_place *caller = bp_walk_next(&walk);
    return caller && !caller->system ? caller : NULL;
}

struct bp_event bp_describe_event(const struct bp_profile *profile, enum bp_site_kind kind,
                                  int32_t stack, int64_t count, bool by_holder)
{
    bool releases = kind == BP_SITE_RELEASE;
    struct bp_event event = {kind, stack, releases ? -count : count,
                             .place = bp_stack_place(profile, stack)};
    event.actor = by_holder ? BP_ACTOR_HOLDER : find_actor(profile, &event);
    event.caller = find_caller(profile, &event);
    if (event.actor == BP_ACTOR_PROGRAM && event.place && event.place->source)
        event.statement = (releases ? bp_read_release : bp_read_copy)(event.place->source);
    return event;
}

bool bp_place_shows_release(const struct bp_place *place)
{
    return place && place->source &&
           (strstr(place->source, "Block_release") || strstr(place->source, " release]"));
}

const char *bp_event_label(struct bp_profile *profile, const struct bp_event *event)
{
    bool releases = event->kind == BP_SITE_RELEASE;
    if (event->kind == BP_SITE_CELL_MOVE)
        return "moved to the heap";
    if (event->actor == BP_ACTOR_HOLDER)
        return releases ? "its holder was freed" : "captured by a block";
    const struct bp_place *place = event->place, *callee = bp_stack_callee(profile, event->stack);
    if (place && place->system && bp_place_module(profile, place))
        return bp_profile_format(profile, "inside %s", bp_place_module(profile, place)->name);
    if (callee && callee->function)
        return bp_profile_text(profile, callee->name + strspn(callee->name, "_"));
    const char *call = releases ? "Block_release" : "Block_copy";
    g_autofree char *client = bp_place_position(profile, event->client);
    return event->client ? bp_profile_format(profile, "%s for %s", call, client) : call;
}
