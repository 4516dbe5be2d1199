/* preload/arch/guard_stub.h: the code that a guarded block's `invoke` points at. It tells the hooks
 * of the call and goes on to the function, with every register and every byte of the stack as it
 * found them: a dead block, or what it captured, may lie just below the stack pointer.
 * It uses that stack as any function would in a signal handler that interrupted a guard, and for
 * the slow cases on a stack that is not the thread's own. Each processor's folder implements it. */
#pragma once
#include "preload/arch/cpu.h"

struct bp_guard_stub {
    void *guard;
    uint8_t code[120];
};

/* Makes `shared` the way out for all of a module's stubs. */
void bp_guard_stubs_start(struct bp_guard_stub *shared);

/* Returns the value for `invoke`, or 0 if the function is out of reach. */
uintptr_t bp_guard_stub_write(struct bp_guard_stub *stub, const struct bp_guard_stub *shared,
                              void *guard, uintptr_t function);

/* Gives the calling thread's guards BP_DEEPEST_HOOK bytes in which to keep its stack. */
void bp_guard_lend_memory(void *memory);

/* From a thread's pointer to where its guards keep registers. */
intptr_t bp_guard_scratch_offset(void);
