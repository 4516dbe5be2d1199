#include "preload/times/runs.h"
#include "preload/arch/return_stub.h"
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

/* `runs` may lack a coroutine's calls, so it serves only to say where on the stack to start. */
void bp_runs_abandon(void)
{
    struct bp_range live = {bp_own_stack.range.end, bp_own_stack.range.end};
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    const struct bp_timing *timing = bp_own_context ? &bp_own_context->timing : NULL;
    if (bp_within(&bp_own_stack.range, here))
        live.start = here;
    else if (timing && timing->run_count && is_diverted(timing->runs[timing->run_count - 1].slot))
        live.start = timing->runs[timing->run_count - 1].slot;
    bp_returns_restore(live);
}
