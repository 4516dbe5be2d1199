/* preload/host/clock.h: the kernel's clocks. It goes round libc, since a program may replace
 * clock_gettime and nanosleep, as tests do. Leaves errno and the vector registers alone. */
#pragma once
#include "preload/common/hints.h"
#include <time.h>

/* Call exclusively. Until then, each reading is a system call. */
void bp_clock_find(void);

/* In nanoseconds. */
uint64_t bp_clock_read(clockid_t clock);

BP_INLINE uint64_t bp_nanoseconds(void)
{
    return bp_clock_read(CLOCK_MONOTONIC);
}

/* For less than a second. A signal may cut it short. */
void bp_nap(long nanoseconds);
