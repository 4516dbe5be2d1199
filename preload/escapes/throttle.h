/* preload/escapes/throttle.h: limits a check that needs system calls. Each key gets its first few,
 * then one about every millisecond, so that correct programs pay little for it. */
#pragma once
#include "preload/tallies/context.h"

enum { BP_CHECK_CYCLES = 1 << 22, BP_FREE_CHECKS = 32, BP_SKIPS_PER_CLOCK_READ = 7 };

BP_INLINE struct bp_throttle *bp_throttle_for(struct bp_context *context, uint64_t key)
{
    return &context->throttles[bp_map_home(key) % BP_THROTTLES];
}

/* A check that is due stays so until bp_throttle_allows lets it go ahead. */
BP_INLINE bool bp_throttle_is_due(struct bp_context *context, uint64_t key)
{
    struct bp_throttle *throttle = bp_throttle_for(context, key);
    if (throttle->skips)
        throttle->skips--;
    else if (throttle->paid_until > bp_cycles() + (uint64_t)BP_FREE_CHECKS * BP_CHECK_CYCLES)
        throttle->skips = BP_SKIPS_PER_CLOCK_READ;
    else
        return true;
    return false;
}

static inline bool bp_throttle_allows(struct bp_context *context, uint64_t key)
{
    if (!bp_throttle_is_due(context, key))
        return false;
    struct bp_throttle *throttle = bp_throttle_for(context, key);
    uint64_t now = bp_cycles();
    throttle->paid_until =
        (throttle->paid_until > now ? throttle->paid_until : now) + BP_CHECK_CYCLES;
    return true;
}
