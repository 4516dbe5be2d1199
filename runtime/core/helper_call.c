#include "runtime/core/helper_call.h"

BLOCKS_THREAD_LOCAL struct blocks_helper_call *blocks_innermost_call;

void blocks_guarded_call_unwound(void)
{
    struct blocks_helper_call *call = blocks_innermost_call;
    blocks_innermost_call = call->outer;
    call->unwound(call);
}
