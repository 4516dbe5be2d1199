/* runtime/arch/guarded_call.h: a call that notices when it is unwound.
 * The compiler's own cleanups would tie the runtime to libgcc, and to one copy of it. This frame
 * has a personality routine that calls no unwinder function, so it works under any unwinder. */
#pragma once

#include "runtime/compiler.h"

/* Calls function(first, second). */
BLOCKS_HIDDEN void blocks_guarded_call(void *first, const void *second, void (*function)(void));

/* Defined by the user of this header. Runs when an exception or a thread's cancellation leaves
 * `function`: after that function's own cleanups, and while its caller's frame is still whole. */
void blocks_guarded_call_unwound(void);
