/* preload/times/clock.h: the clock that blocks are timed by. It is read between a call and the
 * function's first instruction, so it goes round libc, whose clock a program may have replaced. */
#pragma once
#include "preload/common/hints.h"

/* Call exclusively, once the settings are read. */
void bp_timing_start(void);

bool bp_may_time_waits(void);

/* Also false where a diverted return would show: under a debugger or a sanitizer. */
bool bp_may_time_runs(void);

uint64_t bp_nanoseconds(void);
