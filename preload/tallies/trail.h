/* preload/tallies/trail.h: which queued block a thread is running, and so where its stack goes on.
 * Guards see no returns. Each leaves word of its block by the address of its return slot, and a
 * walk later finds out which of those slots are still in use. */
#pragma once
#include "preload/tallies/context.h"

BP_INLINE struct bp_runner *bp_runner_at(struct bp_context *context, uintptr_t slot)
{
    return &context->runners[slot / 16 % BP_RUNNERS];
}

BP_INLINE uint32_t bp_call_mark(uintptr_t slot, uintptr_t return_address)
{
    return (uint32_t)(slot + return_address);
}

BP_INLINE void bp_runner_set(struct bp_context *context, uintptr_t slot, bp_ref origin)
{
    *bp_runner_at(context, slot) = (struct bp_runner){bp_call_mark(slot, bp_word_at(slot)), origin};
}

struct bp_found_trail {
    struct bp_hops_record trail;
    uint8_t runner; /* 1 + the index of the outermost queued block's, or 0 if none is running */
};

/* Call exclusively. `stack` is the one that starts at `from`. */
struct bp_found_trail bp_trail_find(struct bp_context *context, const struct bp_position *from,
                                    bp_ref stack);
