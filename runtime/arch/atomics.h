/* runtime/arch/atomics.h: the read-modify-write steps of reference counting, with acquire and
 * release order. Until a process has a second thread, only a signal handler can interfere, and on
 * x86-64 one instruction without the costly lock prefix is enough against that. */
#pragma once

#include "runtime/compiler.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/single_threaded.h>

/* These two return the new value. */
BLOCKS_INLINE int32_t blocks_atomic_add32(int32_t *counter, int32_t step)
{
#if defined(__x86_64__)
    if (__libc_single_threaded) {
        int32_t before = step;
        __asm__ volatile("xaddl %0, %1" : "+r"(before), "+m"(*counter) : : "cc", "memory");
        return (int32_t)((uint32_t)before + (uint32_t)step);
    }
#endif
    return __atomic_add_fetch(counter, step, __ATOMIC_ACQ_REL);
}

BLOCKS_INLINE uintptr_t blocks_atomic_add(blocks_word *counter, intptr_t step)
{
#if defined(__x86_64__)
    if (__libc_single_threaded) {
        uintptr_t before = step;
        __asm__ volatile("xaddq %0, %1" : "+r"(before), "+m"(*counter) : : "cc", "memory");
        return before + step;
    }
#endif
    return __atomic_add_fetch(counter, step, __ATOMIC_ACQ_REL);
}

/* Stores `desired` if the word holds `expected`. Returns what it held. */
BLOCKS_INLINE void *blocks_atomic_replace(blocks_word *word, void *expected, void *desired)
{
    uintptr_t seen = (uintptr_t)expected;
#if defined(__x86_64__)
    if (__libc_single_threaded) {
        __asm__ volatile("cmpxchgq %2, %1"
                         : "+a"(seen), "+m"(*word)
                         : "r"(desired)
                         : "cc", "memory");
        return (void *)seen;
    }
#endif
    __atomic_compare_exchange_n(word, &seen, (uintptr_t)desired, false, __ATOMIC_ACQ_REL,
                                __ATOMIC_ACQUIRE);
    return (void *)seen;
}
