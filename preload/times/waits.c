#include "preload/times/waits.h"
#include "preload/host/clock.h"
#include "preload/objects/stamps.h"
#include "preload/times/histogram.h"
#include "preload/times/policy.h"
#include "preload/times/recent_work.h"
#include "preload/times/sampling.h"

void bp_wait_begin(struct bp_context *context, struct bp_tally *tally, struct bp_object_note *note)
{
    if (!bp_may_time_waits() || !tally->site)
        return;
    uint64_t copy = tally->count - 1;
    union bp_next_sample next = bp_next_sample(context, tally, BP_TIME_WAIT);
    if (copy >= next.event) {
        union bp_stamp stamp = {.copied_ns = bp_nanoseconds(), .level = next.level};
        bp_stamp_put(note, stamp);
        next = bp_sample_taken(context, tally, BP_TIME_WAIT, copy, stamp.copied_ns);
    }
    uint32_t its_count = (uint32_t)next.event + 1;
    if ((int32_t)(its_count - tally->next_look) < 0)
        tally->next_look = its_count;
}

void bp_wait_end(struct bp_context *context, struct bp_tally *tally, struct bp_object_note *note)
{
    union bp_stamp stamp = bp_stamp_take(note, BP_INVOKED);
    if (!stamp.bits)
        return;
    tally->started++;
    uint64_t now = bp_nanoseconds();
    if (now >= stamp.copied_ns)
        bp_histogram_add(context,
                         &(struct bp_timed_event){
                             .site = tally->site,
                             .behind = bp_busiest_since(&context->timing, stamp.copied_ns, now),
                             .kind = BP_TIME_WAIT,
                             .level = stamp.level,
                             .nanoseconds = now - stamp.copied_ns});
}
