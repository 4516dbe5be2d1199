/* preload/times/sampling.h: which of a tally's events are timed.
 * Its events, numbered from 0, fall into stretches of 2^level. One of each stretch is timed, picked
 * at random so that no rhythm of the program's can hide from it, and stands for them all. The level
 * is 0 until the thread spends more than its share on timing, and always for the first events. */
#pragma once
#include "preload/tallies/context.h"

union bp_next_sample { /* all zero is the first event */
    struct {
        uint64_t event : 60, level : 4;
    };
    uint64_t bits;
};

BP_INLINE union bp_next_sample bp_next_sample(const struct bp_context *context,
                                              const struct bp_tally *tally, enum bp_time_kind kind)
{
    return (union bp_next_sample){.bits =
                                      bp_map_get(&context->timing.next_samples[kind], tally->self)};
}

/* Call when the turn of that sample has come, as `event`, at `now`. Returns the one after it. */
union bp_next_sample bp_sample_taken(struct bp_context *context, const struct bp_tally *tally,
                                     enum bp_time_kind kind, uint64_t event, uint64_t now);
