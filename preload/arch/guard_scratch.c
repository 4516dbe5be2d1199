/* Where each thread's guards keep what they are about to change. guard_layout.h has its parts. */
#include "preload/arch/guard_stub.h"

BP_HIDDEN BP_THREAD_LOCAL uintptr_t bp_guard_scratch[SCRATCH_SIZE / sizeof(uintptr_t)];

/* The same for every thread. */
intptr_t bp_guard_scratch_offset(void)
{
    return (char *)bp_guard_scratch - (char *)__builtin_thread_pointer();
}

void bp_guard_lend_memory(void *memory)
{
    bp_guard_scratch[SCRATCH_LENT / sizeof(uintptr_t)] = (uintptr_t)memory;
}
