#include "preload/times/runs.h"
#include "preload/arch/return_stub.h"
#include "preload/base/liberty.h"
#include "preload/host/clock.h"
#include "preload/times/histogram.h"
#include "preload/times/policy.h"
#include "preload/times/recent_work.h"
#include "preload/times/sampling.h"

/* Where the call that was made with `slot` keeps its return address now, as seen from a position
 * inside it. 0 unless that is still a stub's. */
static uintptr_t diverted_place(uintptr_t slot, const struct bp_position *inside)
{
    uintptr_t place = bp_within(&bp_own_stack.range, slot)
                          ? bp_return_slot_of(slot + sizeof slot, inside, &bp_own_stack.range)
                          : 0;
    return place && bp_return_is_diverted(place) ? place : 0;
}

static bool is_under_way(uintptr_t slot, struct bp_call call)
{
    struct bp_position caller = bp_caller_of(call);
    return slot == call.sp ? bp_return_is_diverted(slot)
                           : slot > call.sp && diverted_place(slot, &caller);
}

/* Nothing tells us of a longjmp. A tail call shares its caller's slot, and ends with it. */
static void forget_runs_that_were_left(struct bp_timing *timing, struct bp_call call)
{
    while (timing->run_count && !is_under_way(timing->runs[timing->run_count - 1].slot, call))
        timing->run_count--;
}

void bp_run_begin(struct bp_context *context, struct bp_tally *tally, uint64_t calls, bp_ref site,
                  struct bp_call call)
{
    if (!tally->site || !bp_may_time_runs())
        return;
    struct bp_timing *timing = &context->timing;
    unsigned level = bp_next_sample(context, tally, BP_TIME_RUN).level;
    tally->next_timed =
        (uint16_t)bp_sample_taken(context, tally, BP_TIME_RUN, calls, bp_nanoseconds()).event;
    if (!site || context != bp_own_context || !bp_within(&bp_own_stack.range, call.sp))
        return;
    forget_runs_that_were_left(timing, call);
    if (timing->run_count < BP_LENGTH(timing->runs) && bp_return_divert(call.sp))
        timing->runs[timing->run_count++] =
            (struct bp_timed_run){call.sp, site, level, bp_nanoseconds()};
}

void bp_run_end(struct bp_context *context, uintptr_t slot, uint64_t now)
{
    struct bp_timing *timing = &context->timing;
    while (timing->run_count && timing->runs[timing->run_count - 1].slot <= slot) {
        const struct bp_timed_run *run = &timing->runs[--timing->run_count];
        if (run->slot != slot)
            continue;
        struct bp_timed_event event = {.site = run->site,
                                       .kind = BP_TIME_RUN,
                                       .level = run->level,
                                       .nanoseconds = now - run->began};
        bp_histogram_add(context, &event);
        bp_recent_work_add(timing, run->site, event.nanoseconds << event.level, now);
    }
}

/* In the function that this is inlined in. */
BP_INLINE struct bp_position own_position(void)
{
    struct bp_registers registers;
    bp_capture_registers(&registers);
    return bp_position_of(&registers);
}

/* 0 if that is unknown. */
static uintptr_t end_of_frame_holding(uintptr_t address)
{
    struct bp_frame_walk walk;
    struct bp_stack_frame frame;
    struct bp_position here = own_position();
    bp_walk_start(&walk, &here, &bp_own_stack.range);
    return bp_may_count() && bp_walk_to_frame_holding(&walk, address, &frame) ? frame.extent.end
                                                                              : 0;
}

void bp_runs_abandon(void)
{
    const struct bp_timing *timing = bp_own_context ? &bp_own_context->timing : NULL;
    struct bp_position here = own_position();
    for (uint32_t i = 0; timing && i < timing->run_count; i++) {
        uintptr_t slot = timing->runs[i].slot, place = diverted_place(slot, &here);
        if (place)
            bp_return_restore(place, slot + sizeof slot);
    }
}

void bp_runs_abandon_above(const void *variable)
{
    bp_runs_abandon();
    uintptr_t start = end_of_frame_holding((uintptr_t)variable);
    if (bp_within(&bp_own_stack.range, start))
        bp_returns_restore((struct bp_range){start, bp_own_stack.range.end});
}
