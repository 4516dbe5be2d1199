/* runtime/core/stack_room.h: how far the calling thread's stack can still grow. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The bytes left below `frame`, or zero if it is not on the thread's own stack, as on a coroutine's
 * or a signal stack. Asks the system once per thread; leaves errno alone. */
size_t blocks_stack_room(uintptr_t frame);
