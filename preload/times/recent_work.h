/* preload/times/recent_work.h: the sites whose blocks a thread has been running lately, which say
 * what a block that starts there was waiting behind. */
#pragma once
#include "preload/tallies/context.h"

/* A run of `site` ended at `now`, and stands for `busy_ns` of work. */
void bp_recent_work_add(struct bp_timing *timing, bp_ref site, uint64_t busy_ns, uint64_t now);

/* The site that ran longest from `since` to `now`; 0 if the thread mostly ran no blocks then. */
bp_ref bp_busiest_since(const struct bp_timing *timing, uint64_t since, uint64_t now);
