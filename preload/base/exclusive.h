/* preload/base/exclusive.h: the one place where slow or shared work is done.
 * Inside, a thread holds the profiler's only lock and runs on a roomy stack of ours, with signals
 * blocked and cancellation off. On the way out errno and the vector registers are put back. So a
 * hook may enter from anywhere: a signal handler, a 16 KiB stack, a function's first instruction.
 * Code inside must never call malloc or the loader, whose locks a waiting thread may hold. */
#pragma once
#include "preload/arch/cpu.h"
#include <sys/types.h>

/* The kernel zeroes this page in a forked child, however the fork was made. */
struct bp_fork_page {
    uint64_t epoch; /* changes when every cached address goes stale; 0 until recording starts */
    pid_t pid;      /* tells a vfork child, which shares this memory, from its parent */
    _Alignas(64) uint32_t lock;
    pid_t forker; /* the thread that wants the others to stay outside, or 0 */
    void *owner;
    void *finisher; /* the thread that is completing the profile, while it waits outside */
} __attribute__((aligned(BP_LARGEST_PAGE)));

extern BP_HIDDEN struct bp_fork_page bp_fork_page;

/* May be nested. */
void bp_exclusively(void (*work)(void *), void *argument);

/* Keeps other threads outside across a fork, unless the fork turns out to be waiting for one of
 * them. The caller may still enter. One thread at a time. */
void bp_exclusive_hold(void);
void bp_exclusive_let_go(void);

bool bp_is_exclusive(void);

/* Nanoseconds that a thread of this process has run. Needs no libc. */
int64_t bp_processor_time(pid_t thread);
