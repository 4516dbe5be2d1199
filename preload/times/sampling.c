#include "preload/times/sampling.h"

enum {
    ALWAYS_TIMED = 8,
    HIGHEST_LEVEL = 14, /* two stretches fit in a tally's `next_timed` */
    SAMPLE_PRICE_NS = 50000,
    MOST_CREDIT_NS = 2000 * SAMPLE_PRICE_NS,
    MOST_DEBT_NS = 400 * SAMPLE_PRICE_NS,
    FEW_EVENTS = 256, /* such a site gives way only once the busy ones have done all they can */
};

/* Returns how far ahead of the clock the thread's samples are. */
static int64_t pay_for_sample(struct bp_timing *timing, uint64_t now)
{
    int64_t debt = (int64_t)(timing->paid_until - now);
    debt = (debt < -MOST_CREDIT_NS ? -MOST_CREDIT_NS : debt) + SAMPLE_PRICE_NS;
    debt = debt > MOST_DEBT_NS ? MOST_DEBT_NS : debt;
    timing->paid_until = now + (uint64_t)debt;
    return debt;
}

union bp_next_sample bp_sample_taken(struct bp_context *context, const struct bp_tally *tally,
                                     enum bp_time_kind kind, uint64_t event, uint64_t now)
{
    const unsigned old_level = bp_next_sample(context, tally, kind).level;
    unsigned level = old_level;
    uint64_t start = ((event >> level) + 1) << level, doubled = UINT64_C(2) << level;
    if (pay_for_sample(&context->timing, now) <= (start < FEW_EVENTS ? MOST_DEBT_NS / 2 : 0))
        level -= level > 0;
    else if (level < HIGHEST_LEVEL && start >= ALWAYS_TIMED && start >= 2 * doubled)
        level += start % doubled == 0;
    uint64_t offset = bp_mix(now, start) & ((UINT64_C(1) << level) - 1);
    union bp_next_sample next = {.event = start + offset, .level = level};
    if (level || old_level) /* at level 0 every event is due, so none need be remembered */
        bp_map_put(&context->timing.next_samples[kind], tally->self, next.bits);
    return next;
}
