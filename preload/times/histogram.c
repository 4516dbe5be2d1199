#include "preload/times/histogram.h"
#include "preload/tallies/catalog.h"

enum { STEP_BITS = 3, SHORTEST_TOLD_APART_NS = 512 };

struct request {
    const struct bp_timed_event *event;
    uint64_t key;
    bp_ref record;
};

static unsigned bucket_of(uint64_t nanoseconds)
{
    if (nanoseconds < SHORTEST_TOLD_APART_NS)
        return 0;
    unsigned shift = 63 - STEP_BITS - (unsigned)__builtin_clzll(nanoseconds);
    return (shift << STEP_BITS) + (unsigned)(nanoseconds >> shift);
}

static void find_record(void *argument)
{
    struct request *request = argument;
    struct bp_time_record fresh = {.site = request->event->site,
                                   .behind = request->event->behind,
                                   .kind = (uint8_t)request->event->kind};
    request->record = bp_catalog_record(BP_RECORD_TIME, request->key, &fresh, sizeof fresh, NULL);
}

static bool keep_in_site(const struct bp_timed_event *event)
{
    uint32_t *first = &((struct bp_site_record *)bp_record_at(event->site))->first_ns[event->kind];
    uint32_t none = 0;
    return !event->level && !event->behind && event->nanoseconds < UINT32_MAX && !bp_peek(*first) &&
           bp_replace(*first, none, (uint32_t)event->nanoseconds + 1);
}

void bp_histogram_add(struct bp_context *context, const struct bp_timed_event *event)
{
    if (!bp_record_is_own(event->site) || keep_in_site(event))
        return;
    uint64_t key = bp_mix((uint64_t)event->site << 32 | event->behind,
                          (uint64_t)bucket_of(event->nanoseconds) << 8 | event->kind);
    struct bp_time_record *record = bp_map_pointer(&context->timing.buckets, key);
    if (!record) {
        struct request request = {event, key, 0};
        bp_exclusively(find_record, &request);
        if (!request.record)
            return;
        record = bp_record_at(request.record);
        bp_map_put(&context->timing.buckets, key, (uintptr_t)record);
    }
    bp_add(record->total_ns, event->nanoseconds << event->level);
    bp_add(record->count, UINT64_C(1) << event->level);
    bp_add(record->samples, 1);
}
