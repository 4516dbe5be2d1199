/* preload/base/liberty.h: how much the profiler may do in this process without harming it. A
 * seccomp filter or a tight limit on memory lowers that, and the program then goes on with less
 * recorded. */
#pragma once
#include "preload/base/hints.h"

enum bp_liberty {
    BP_DO_ANYTHING,
    BP_ONLY_COUNT,   /* memory, futex, the signal mask, ids and the clock; no files or signals */
    BP_ONLY_FORWARD, /* no system call at all */
};

extern BP_HIDDEN enum bp_liberty bp_liberty;

BP_INLINE bool bp_may_do_anything(void)
{
    return bp_peek(bp_liberty) == BP_DO_ANYTHING;
}

BP_INLINE bool bp_may_count(void)
{
    return bp_peek(bp_liberty) <= BP_ONLY_COUNT;
}
