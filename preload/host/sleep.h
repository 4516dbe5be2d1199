/* preload/host/sleep.h: what the kernel tells of a thread that is asleep. */
#pragma once
#include "preload/arch/machine.h"
#include <stdint.h>
#include <sys/types.h>

/* A thread in a system call. All zero for one that is not. */
struct bp_sleep {
    long call, first_argument;
    uintptr_t sp, pc;
};

/* Whether a thread that has been stopped since was still in that call. */
BP_INLINE bool bp_is_same_sleep(const struct bp_sleep *sleep, const struct bp_registers *registers)
{
    return sleep->sp == registers->value[BP_REGISTER_SP] &&
           sleep->pc == registers->value[BP_REGISTER_PC];
}

/* `process` is its name in /proc. */
struct bp_sleep bp_thread_sleep(const char *process, pid_t id);
