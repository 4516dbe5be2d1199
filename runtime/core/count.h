/* runtime/core/count.h: the reference count of a heap block or cell, in the low bits of its flags.
 * It reads as in Swift's and Apple's runtimes: steps of two, and bit 0 from the last release on.
 * The bits stay full once they have been, as they do there, but the count goes on in a side table.
 * Threads: any, and signal handlers. Others may change the word after the flags at any time. */
#pragma once

#include "runtime/abi.h"
#include "runtime/arch/atomics.h"

enum {
    BLOCKS_ONE_REFERENCE = 2,
    BLOCKS_FULL_COUNT = BLOCK_REFCOUNT_MASK,
};

bool blocks_count_up_slowly(int32_t *flags, bool unless_dying);
bool blocks_count_down_slowly(int32_t *flags);

/* Returns `object`, so that its caller can end in it and need no frame. */
void *blocks_retain_slowly(void *object, int32_t *flags);

/* Zero from the last release on, unless a destructor has taken a reference since. */
size_t blocks_count(const int32_t *flags);

/* The flags of a new heap object. */
static inline int32_t blocks_heap_flags(int32_t source_flags, int32_t references)
{
    return (source_flags & ~BLOCKS_RUNTIME_FLAGS) | BLOCK_NEEDS_FREE |
           references * BLOCKS_ONE_REFERENCE;
}

BLOCKS_INLINE bool blocks_has_one_reference(int32_t flags)
{
    return (flags & BLOCKS_RUNTIME_FLAGS) == BLOCKS_ONE_REFERENCE;
}

/* Returns `object`, whose flags those are. */
BLOCKS_INLINE void *blocks_count_up(void *object, int32_t *flags)
{
    int32_t seen = __atomic_load_n(flags, __ATOMIC_RELAXED);
    if (blocks_unlikely((seen & BLOCK_REFCOUNT_MASK) >= BLOCKS_FULL_COUNT - BLOCKS_ONE_REFERENCE) ||
        blocks_unlikely(!blocks_atomic_replace32(flags, &seen, seen + BLOCKS_ONE_REFERENCE)))
        return blocks_retain_slowly(object, flags);
    return object;
}

enum blocks_countdown { BLOCKS_STILL_HELD, BLOCKS_WAS_LAST, BLOCKS_NOT_COUNTED };

/* Makes no call, and gives up at a full count or a race. After the last reference the object is
 * marked as dying. The only holder needs no atomic step, unless `may_be_revived` by a weak one. */
BLOCKS_INLINE enum blocks_countdown blocks_try_count_down(int32_t *flags, bool may_be_revived)
{
    int32_t seen = __atomic_load_n(flags, __ATOMIC_ACQUIRE), count = seen & BLOCK_REFCOUNT_MASK;
    if (blocks_has_one_reference(seen)) {
        int32_t dying = seen - BLOCKS_ONE_REFERENCE + BLOCK_DEALLOCATING;
        if (!may_be_revived)
            __atomic_store_n(flags, dying, __ATOMIC_RELAXED);
        return !may_be_revived || blocks_likely(blocks_atomic_replace32(flags, &seen, dying))
                   ? BLOCKS_WAS_LAST
                   : BLOCKS_NOT_COUNTED;
    }
    if (blocks_unlikely(!count))
        return BLOCKS_STILL_HELD;
    return blocks_likely(count != BLOCKS_FULL_COUNT) &&
                   blocks_likely(blocks_atomic_replace32(flags, &seen, seen - BLOCKS_ONE_REFERENCE))
               ? BLOCKS_STILL_HELD
               : BLOCKS_NOT_COUNTED;
}

/* Returns true if that was the last reference. */
BLOCKS_INLINE bool blocks_count_down(int32_t *flags, bool may_be_revived)
{
    enum blocks_countdown result = blocks_try_count_down(flags, may_be_revived);
    return result == BLOCKS_NOT_COUNTED ? blocks_count_down_slowly(flags)
                                        : result == BLOCKS_WAS_LAST;
}
