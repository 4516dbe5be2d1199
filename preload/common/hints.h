/* preload/common/hints.h: compiler hints, and the small arithmetic that every room uses. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define bp_likely(condition) __builtin_expect(!!(condition), 1)
#define bp_unlikely(condition) __builtin_expect(!!(condition), 0)
#define BP_INLINE static inline __attribute__((always_inline))
#define BP_COLD __attribute__((cold, noinline))
#define BP_EXPORT __attribute__((visibility("default")))
#define BP_HIDDEN __attribute__((visibility("hidden")))
#define BP_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#define BP_LENGTH(array) (sizeof(array) / sizeof *(array))

/* For words that other threads use too. */
#define bp_load(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define bp_store(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)
#define bp_peek(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define bp_poke(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)
#define bp_add(place, amount) __atomic_add_fetch(&(place), amount, __ATOMIC_RELAXED)
/* If `place` does not hold `expected`, this leaves what it holds there and gives false. */
#define bp_replace(place, expected, value)                                                         \
    __atomic_compare_exchange_n(&(place), &(expected), value, false, __ATOMIC_ACQ_REL,             \
                                __ATOMIC_ACQUIRE)

struct bp_job {
    void (*work)(void *);
    void *argument;
};

struct bp_range {
    uintptr_t start, end;
};

BP_INLINE bool bp_within(const struct bp_range *range, uintptr_t address)
{
    return address - range->start < range->end - range->start;
}

BP_INLINE uintptr_t bp_round_up(uintptr_t value, uintptr_t power_of_two)
{
    return (value + power_of_two - 1) & ~(power_of_two - 1);
}

BP_INLINE uintptr_t bp_word_at(uintptr_t address)
{
    typedef uintptr_t __attribute__((may_alias, aligned(1))) any_word;
    return *(const any_word *)address;
}
