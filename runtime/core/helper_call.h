/* runtime/core/helper_call.h: runs the compiler's helpers, which may throw, and keeps each thread's
 * chain of the calls under way. */
#pragma once

#include "runtime/abi.h"
#include "runtime/arch/guarded_call.h"

/* Lives in the caller's frame, as the first member of whatever `unwound` needs. */
struct blocks_helper_call {
    struct blocks_helper_call *outer;
    void (*unwound)(struct blocks_helper_call *call); /* cleans up if the helper never returns */
};

extern BLOCKS_HIDDEN BLOCKS_THREAD_LOCAL struct blocks_helper_call *blocks_innermost_call;

BLOCKS_INLINE void blocks_call_helper(struct blocks_helper_call *call, void (*helper)(void),
                                      void *first, const void *second)
{
    call->outer = blocks_innermost_call;
    blocks_signal_fence();
    blocks_innermost_call = call;
    blocks_guarded_call(first, second, helper);
    blocks_innermost_call = call->outer;
}
