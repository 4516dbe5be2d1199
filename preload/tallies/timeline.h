/* preload/tallies/timeline.h: the process's balance over time, in a fixed number of periods that
 * double in length when they run out. Threads: any. A sample that would have to wait is dropped. */
#pragma once
#include <stdint.h>

/* Call exclusively, when the state has been opened. */
void bp_timeline_start(void);

/* Microseconds since then. Never 0. */
uint64_t bp_clock_now(void);

void bp_timeline_sample(void);
