/* runtime/arch/atomics.h: the read-modify-write steps of reference counting, with acquire and
 * release order. Until a process has a second thread, only a signal handler can interfere, and on
 * x86-64 one instruction without the costly lock prefix is enough against that. */
#pragma once

#include "runtime/compiler.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/single_threaded.h>

/* Stores `desired` if the word holds `*expected`. If not, leaves there what it held. */
BLOCKS_INLINE bool blocks_atomic_replace32(int32_t *word, int32_t *expected, int32_t desired)
{
#if defined(__x86_64__)
    if (__libc_single_threaded) {
        bool replaced;
        __asm__ volatile("cmpxchgl %3, %2"
                         : "=@ccz"(replaced), "+a"(*expected), "+m"(*word)
                         : "r"(desired)
                         : "memory");
        return replaced;
    }
#endif
    return __atomic_compare_exchange_n(word, expected, desired, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_ACQUIRE);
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
