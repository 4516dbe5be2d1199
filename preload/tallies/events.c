#include "preload/tallies/events.h"
#include "preload/tallies/catalog.h"
#include "preload/tallies/trail.h"

enum { WHOLE_RELEASES = 8192 };

static struct bp_map tallies; /* by site and context, except the first of each site */

struct request {
    struct bp_context *context;
    const struct bp_runtime_event *event;
    const struct bp_backtrace *trace;
    struct bp_position caller; /* with a trace: where it starts */
    const struct bp_tally *cause;
    bp_ref others_tally;
    struct bp_tally *tally;
};

static struct bp_tally *tally_for_site(struct bp_context *context, bp_ref site)
{
    if (!site)
        return &context->unrecorded;
    struct bp_site_record *record = bp_record_at(site);
    uint64_t key = (uint64_t)site << 32 | context->id;
    struct bp_tally *tally = record->first_tally ? bp_record_at(record->first_tally) : NULL;
    if (tally && (tally->maker == context->id || (tally = bp_map_pointer(&tallies, key))))
        return tally;
    struct bp_tally fresh = {.site = site,
                             .literal = record->literal,
                             .bytes = (uint32_t)record->size,
                             .blocks = record->kind == BP_SITE_COPY,
                             .maker = context->id <= UINT16_MAX ? (uint16_t)context->id : 0};
    bp_ref ref = bp_record_add(BP_RECORD_TALLY, &fresh, sizeof fresh, NULL);
    if (!ref)
        return &context->unrecorded;
    tally = bp_record_at(ref);
    tally->self = ref;
    if (record->first_tally || !tally->maker)
        bp_map_put(&tallies, key, (uintptr_t)tally);
    record->first_tally = record->first_tally ? record->first_tally : ref;
    return tally;
}

static void find_tally(void *argument)
{
    struct request *request = argument;
    const struct bp_runtime_event *event = request->event;
    struct bp_site_key key = {.kind = event->kind};
    if (event->kind == BP_SITE_CELL_MOVE)
        key.size = event->subject;
    else
        key.literal = event->block ? bp_catalog_literal(event->block) : event->subject;
    if (key.literal && key.kind == BP_SITE_COPY)
        key.size = ((const struct bp_literal_record *)bp_record_at(key.literal))->size;
    if (request->trace)
        key.stack = bp_catalog_stack(request->trace);
    struct bp_found_trail found = {0};
    if (request->trace && key.kind != BP_SITE_RELEASE)
        found = bp_trail_find(request->context, &request->caller, key.stack);
    key.queued_from = found.trail;
    if (request->cause && bp_record_is_own(request->cause->site)) {
        key.parent = request->cause->site;
        key.stack = bp_site_of(request->cause)->stack;
        key.queued_from = bp_site_of(request->cause)->queued_from;
    }
    bool describable =
        (key.literal || key.kind == BP_SITE_CELL_MOVE) && (key.stack || key.kind == BP_SITE_INVOKE);
    request->tally = tally_for_site(request->context, describable ? bp_catalog_site(&key) : 0);
    if (found.runner && request->tally->site)
        request->tally->runner = found.runner;
}

static struct bp_tally *learn(struct request *request, struct bp_map *cache, uint64_t key)
{
    bp_exclusively(find_tally, request);
    bp_stack_cache_put(cache, key, request->tally);
    return request->tally;
}

static struct request take_trace(struct bp_context *context, struct bp_call call,
                                 const struct bp_runtime_event *event, uintptr_t reach)
{
    struct request request = {.context = context,
                              .event = event,
                              .trace = &context->stacks.trace,
                              .caller = bp_caller_of(call)};
    bp_trace_take(&context->stacks.trace, &request.caller, reach);
    return request;
}

static struct bp_tally *tally_by_walking(struct bp_context *context, struct bp_call call,
                                         struct bp_runtime_event event, uintptr_t reach)
{
    struct request request = take_trace(context, call, &event, reach);
    uint64_t key = bp_mix(request.trace->hash, bp_event_key(event));
    struct bp_tally *tally = bp_map_pointer(&context->stacks.walked, key);
    if (tally)
        return tally;
    bp_exclusively(find_tally, &request);
    /* Most stacks are walked only once: then they are known by their shape, or never come again. */
    if (request.tally->count || !request.tally->site)
        bp_stack_cache_put(&context->stacks.walked, key, request.tally);
    return request.tally;
}

struct bp_tally *bp_tally_of_runner(struct bp_context *context, struct bp_call call,
                                    struct bp_runtime_event event, const struct bp_tally *by_stack)
{
    uint64_t key =
        bp_mix(~(uintptr_t)by_stack, context->runners[(by_stack->runner - 1U) % BP_RUNNERS].origin);
    struct bp_tally *tally = bp_map_pointer(&context->stacks.values, key);
    if (tally)
        return tally;
    struct request request = take_trace(context, call, &event, BP_REACH_ALL);
    return learn(&request, &context->stacks.values, key);
}

/* Whole stacks explain better, and cost nothing until there are many. */
static bool is_early_release(struct bp_runtime_event event)
{
    static uint32_t releases;
    return event.kind == BP_SITE_RELEASE && bp_peek(releases) < WHOLE_RELEASES &&
           bp_add(releases, 1);
}

struct bp_tally *bp_tally_learn_call(struct bp_context *context, struct bp_call call,
                                     struct bp_runtime_event event, uint64_t key)
{
    if (is_early_release(event))
        return tally_by_walking(context, call, event, BP_REACH_ALL);
    struct bp_tally *tally = tally_by_walking(context, call, event, bp_reach_of(event));
    /* A stack whose frames vary in size has endless shapes, which would flood the cache. */
    uint8_t walks = tally->walks++;
    if (!(walks & (walks - 1)))
        bp_stack_memorize(&context->stacks, call, bp_reach_of(event), key, tally);
    return tally;
}

struct bp_tally *bp_tally_learn_effect(struct bp_context *context, const struct bp_tally *cause,
                                       struct bp_runtime_event event)
{
    struct request request = {.context = context, .event = &event, .cause = cause};
    return learn(&request, &context->stacks.values, bp_effect_key(cause, bp_event_key(event)));
}

struct bp_tally *bp_tally_of_block(struct bp_context *context, struct bp_call call,
                                   const struct bp_tally *cause, enum bp_site_kind kind,
                                   const struct Block_layout *block)
{
    return bp_tally_of(context, call, cause, bp_event_for_block(kind, block));
}

static void find_own_tally(void *argument)
{
    struct request *request = argument;
    bp_ref site = bp_record_is_a(request->others_tally, BP_RECORD_TALLY)
                      ? ((const struct bp_tally *)bp_record_at(request->others_tally))->site
                      : 0;
    request->tally = tally_for_site(request->context, site);
}

struct bp_tally *bp_own_tally_learn(struct bp_context *context, bp_ref tally)
{
    struct request request;
    request.context = context;
    request.others_tally = tally;
    bp_exclusively(find_own_tally, &request);
    bp_stack_cache_put(&context->stacks.values, (uint64_t)tally + 1, request.tally);
    return request.tally;
}

void bp_tallies_forget_all(void)
{
    bp_map_free(&tallies);
}
