/* preload/host/sleep.h: what the kernel tells of a thread that is asleep. */
#pragma once
#include <stdint.h>
#include <sys/types.h>

/* A thread in a system call. All zero for one that is not. */
struct bp_sleep {
    long call, first_argument;
    uintptr_t sp, pc;
};

/* `process` is its name in /proc. */
struct bp_sleep bp_thread_sleep(const char *process, pid_t id);
