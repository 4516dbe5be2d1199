#include "preload/times/runs.h"
#include "preload/arch/return_stub.h"
#include "preload/base/liberty.h"
#include "preload/times/clock.h"
#include "preload/times/histogram.h"
#include "preload/times/recent_work.h"
#include "preload/times/sampling.h"

static bool is_diverted(uintptr_t slot)
{
    return bp_within(&bp_own_stack.range, slot) && bp_return_address_at(slot) != bp_word_at(slot);
}

/* Nothing tells us of a longjmp. A tail call shares its caller's slot, and ends with it. */
static void forget_runs_that_were_left(struct bp_timing *timing, uintptr_t slot)
{
    while (timing->run_count && (timing->runs[timing->run_count - 1].slot < slot ||
                                 !is_diverted(timing->runs[timing->run_count - 1].slot)))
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
    forget_runs_that_were_left(timing, call.sp);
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

/* 0 if that is unknown. */
static uintptr_t end_of_frame_holding(uintptr_t address)
{
    struct bp_registers registers;
    struct bp_frame_walk walk;
    struct bp_stack_frame frame;
    bp_capture_registers(&registers);
    struct bp_position here = bp_position_of(&registers);
    bp_walk_start(&walk, &here, &bp_own_stack.range);
    return bp_may_count() && bp_walk_to_frame_holding(&walk, address, &frame) ? frame.extent.end
                                                                              : 0;
}

void bp_runs_abandon(void)
{
    const struct bp_timing *timing = bp_own_context ? &bp_own_context->timing : NULL;
    for (uint32_t i = 0; timing && i < timing->run_count; i++) {
        uintptr_t slot = timing->runs[i].slot;
        if (is_diverted(slot))
            bp_returns_restore((struct bp_range){slot, slot + sizeof slot});
    }
}

void bp_runs_abandon_above(const void *variable)
{
    bp_runs_abandon();
    uintptr_t start = end_of_frame_holding((uintptr_t)variable);
    if (bp_within(&bp_own_stack.range, start))
        bp_returns_restore((struct bp_range){start, bp_own_stack.range.end});
}
