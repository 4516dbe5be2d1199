/* preload/times/histogram.h: a site's times, in buckets an eighth of an octave wide. A bucket has a
 * record only once it is used, and all threads share it. */
#pragma once
#include "preload/tallies/context.h"

struct bp_timed_event {
    bp_ref site, behind; /* as in the record */
    enum bp_time_kind kind;
    unsigned level; /* it stands for 2^level events */
    uint64_t nanoseconds;
};

void bp_histogram_add(struct bp_context *context, const struct bp_timed_event *event);
