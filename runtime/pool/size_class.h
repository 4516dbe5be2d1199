/* runtime/pool/size_class.h: the sizes that slots come in.
 * Classes are 16 bytes apart up to 1 KiB, then eight to each doubling up to 32 KiB. A size that is
 * a multiple of a power of two gets a class that is one too, which is how slots come aligned. */
#pragma once

#include <stddef.h>

enum {
    POOL_FINE_STEP = 16,
    POOL_FINE_LIMIT_BITS = 10,
    POOL_FINE_LIMIT = 1 << POOL_FINE_LIMIT_BITS,
    POOL_COARSE_LIMIT_BITS = 15,
    POOL_COARSE_LIMIT = 1 << POOL_COARSE_LIMIT_BITS,
    POOL_STEPS_BITS = 3,
    POOL_STEPS = 1 << POOL_STEPS_BITS,

    POOL_NO_CLASS = 0,
    POOL_FIRST_CLASS = 1,
    POOL_FIRST_COARSE_CLASS = POOL_FIRST_CLASS + POOL_FINE_LIMIT / POOL_FINE_STEP,
    POOL_HUGE_CLASS = /* a slot with a mapping to itself */
    POOL_FIRST_COARSE_CLASS + (POOL_COARSE_LIMIT_BITS - POOL_FINE_LIMIT_BITS) * POOL_STEPS,
    POOL_CLASS_COUNT,
};

static inline size_t pool_fine_class(size_t last_byte)
{
    return POOL_FIRST_CLASS + last_byte / POOL_FINE_STEP;
}

/* The smallest class whose slots have a byte at offset `last_byte`. */
static inline size_t pool_class_for(size_t last_byte)
{
    if (last_byte < POOL_FINE_LIMIT)
        return pool_fine_class(last_byte);
    if (last_byte >= POOL_COARSE_LIMIT)
        return POOL_HUGE_CLASS;
    size_t top_bit = 63 - __builtin_clzl(last_byte);
    size_t step = (last_byte >> (top_bit - POOL_STEPS_BITS)) - POOL_STEPS;
    return POOL_FIRST_COARSE_CLASS + (top_bit - POOL_FINE_LIMIT_BITS) * POOL_STEPS + step;
}

static inline size_t pool_class_size(size_t size_class)
{
    if (size_class < POOL_FIRST_COARSE_CLASS)
        return (size_class - POOL_FIRST_CLASS + 1) * POOL_FINE_STEP;
    size_t rank = size_class - POOL_FIRST_COARSE_CLASS;
    size_t step_bits = POOL_FINE_LIMIT_BITS - POOL_STEPS_BITS + rank / POOL_STEPS;
    return (POOL_STEPS + rank % POOL_STEPS + 1) << step_bits;
}
