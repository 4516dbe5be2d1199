/* runtime/core/thread_stack.h: where a thread's stack lies.
 * Nothing here allocates, locks or makes a system call, as pthread_getattr_np would. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct blocks_thread_stack {
    uintptr_t low, high;
    uintptr_t end; /* of the memory that it shares with the descriptor and thread-local variables */
    bool has_guard; /* so glibc made it */
};

/* All zero for the initial thread. */
struct blocks_thread_stack blocks_stack_of(pthread_t thread);

/* The bytes left below `frame`, or zero if it is not on the calling thread's own stack, as on a
 * coroutine's or a signal stack. */
size_t blocks_stack_room(uintptr_t frame);
