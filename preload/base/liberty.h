/* preload/base/liberty.h: how much the profiler may do in this process without harming it. A
 * seccomp filter or a tight limit on memory lowers that, and the program then goes on with less
 * recorded. */
#pragma once
#include "preload/common/hints.h"

enum bp_liberty_level {
    BP_DO_ANYTHING,
    BP_ONLY_COUNT,   /* memory, futex, the signal mask, ids and the clock; no files or signals */
    BP_ONLY_FORWARD, /* no system call at all */
};

struct bp_liberty {
    enum bp_liberty_level level;
    bool is_filtered; /* a seccomp filter lowered it, which children inherit */
    bool is_gagged;   /* not even the launcher may be told */
    bool forbids_threads;
};

extern BP_HIDDEN struct bp_liberty bp_liberty;

BP_INLINE bool bp_may_do_anything(void)
{
    return bp_peek(bp_liberty.level) == BP_DO_ANYTHING;
}

BP_INLINE bool bp_may_count(void)
{
    return bp_peek(bp_liberty.level) <= BP_ONLY_COUNT;
}
