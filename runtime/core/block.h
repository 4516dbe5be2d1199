/* runtime/core/block.h: copying blocks, and counting the references to heap blocks. */
#pragma once

#include "runtime/arch/atomics.h"
#include "runtime/core/bytes.h"
#include "runtime/core/callbacks.h"
#include "runtime/core/memory.h"
#include "runtime/core/teardown.h"

/* A count that passes INT32_MAX turns negative and is held here, far from both ends, for good.
 * That many references can only have been leaked, and the block must not die under them. */
enum { BLOCKS_PINNED_COUNT = INT32_MIN / 2 };

/* Runs the copy helper. Returns `heap`, or NULL after undoing a copy that ran out of memory. */
void *blocks_copy_captures(struct Block_layout *heap, const struct Block_layout *source);

BLOCKS_INLINE void blocks_fill_header(struct Block_layout *heap, const struct Block_layout *source,
                                      int32_t flags)
{
    heap->isa = _NSConcreteMallocBlock;
    heap->flags = (flags & ~BLOCKS_RUNTIME_FLAGS) | BLOCK_NEEDS_FREE | BLOCKS_FLAG_REFERENCED;
    heap->reserved = 1;
    blocks_copy_piece((char *)&heap->invoke, (const char *)&source->invoke, sizeof heap->invoke);
    heap->descriptor = source->descriptor;
}

/* Makes `heap` a copy of `source`. Returns as blocks_copy_captures does. */
BLOCKS_INLINE void *blocks_fill(struct Block_layout *heap, const struct Block_layout *source,
                                int32_t flags, size_t size)
{
    blocks_fill_header(heap, source, flags);
    blocks_copy_bytes(heap, source, sizeof *source, size);
    return flags & BLOCK_HAS_COPY_DISPOSE ? blocks_copy_captures(heap, source) : heap;
}

/* Returns NULL when memory has run out. */
BLOCKS_INLINE void *blocks_copy_from_stack(const void *block)
{
    const struct Block_layout *source = block;
    size_t size = source->descriptor->size;
    if (blocks_unlikely(size < sizeof *source))
        size = sizeof *source;
    struct Block_layout *heap =
        blocks_allocate(source, size, blocks_alignment(source, size), BLOCKS_BLOCK);
    if (blocks_unlikely(!heap))
        return NULL;
    return blocks_fill(heap, source, blocks_flags(source), size);
}

static inline uint32_t blocks_reference_count(const void *heap)
{
    return __atomic_load_n(&((const struct Block_layout *)heap)->reserved, __ATOMIC_RELAXED);
}

static inline void blocks_pin(struct Block_layout *heap)
{
    __atomic_store_n(&heap->reserved, BLOCKS_PINNED_COUNT, __ATOMIC_RELAXED);
}

/* Returns `heap`. */
BLOCKS_INLINE void *blocks_retain(const void *heap)
{
    struct Block_layout *block = (struct Block_layout *)heap;
    /* A block that had no count is dying, or was made by another runtime: never destroy it. */
    if (blocks_unlikely(blocks_atomic_add32(&block->reserved, 1) <= 1))
        blocks_pin(block);
    return block;
}

/* For NULL or any block. */
BLOCKS_INLINE void *blocks_copy(const void *block)
{
    if (blocks_unlikely(!block))
        return NULL;
    int32_t flags = blocks_flags(block);
    if (flags & BLOCK_NEEDS_FREE)
        return blocks_retain(block);
    return flags & BLOCK_IS_GLOBAL ? (void *)block : blocks_copy_from_stack(block);
}

/* Returns true if that was the last reference. */
BLOCKS_INLINE bool blocks_drop_reference(struct Block_layout *heap, int32_t flags)
{
    int32_t count = __atomic_load_n(&heap->reserved, __ATOMIC_ACQUIRE);
    /* The only holder needs no atomic step, unless a weak reference can race with it. A dispose
     * helper could be what clears one, even before the first _Block_tryRetain. */
    if (count == 1 && !(flags & BLOCK_HAS_COPY_DISPOSE) && !blocks_weak_references_exist()) {
        __atomic_store_n(&heap->reserved, 0, __ATOMIC_RELAXED);
        return true;
    }
    return count > 0 && blocks_atomic_add32(&heap->reserved, -1) == 0;
}

/* For NULL or any block. */
BLOCKS_INLINE void blocks_release(const void *block)
{
    struct Block_layout *heap = (struct Block_layout *)block;
    if (blocks_unlikely(!heap))
        return;
    int32_t flags = blocks_flags(heap);
    /* A destructor may copy and release the very block that is dying. */
    if ((flags & (BLOCK_NEEDS_FREE | BLOCK_DEALLOCATING)) != BLOCK_NEEDS_FREE ||
        !blocks_drop_reference(heap, flags))
        return;
    blocks_mark_dying(&heap->flags, flags);
    if (flags & BLOCK_HAS_COPY_DISPOSE || blocks_weak_references_exist())
        blocks_tear_down_block(heap);
    else
        blocks_free(heap, BLOCKS_BLOCK);
}

/* For NULL or any block. */
static inline bool blocks_is_deallocating(const void *block)
{
    if (!block || !(blocks_flags(block) & BLOCK_NEEDS_FREE))
        return false;
    return blocks_reference_count(block) == 0 || blocks_flags(block) & BLOCK_DEALLOCATING;
}

/* For NULL or any block. Stack and global blocks have no count, and always succeed. */
static inline bool blocks_try_retain(const void *block)
{
    struct Block_layout *heap = (struct Block_layout *)block;
    if (!heap || !(blocks_flags(heap) & BLOCK_NEEDS_FREE))
        return heap != NULL;
    blocks_expect_weak_references();
    int32_t count = __atomic_load_n(&heap->reserved, __ATOMIC_ACQUIRE), raised;
    do {
        if (count == 0 || blocks_flags(heap) & BLOCK_DEALLOCATING)
            return false;
        raised = count < 0 || count == INT32_MAX ? BLOCKS_PINNED_COUNT : count + 1;
    } while (!__atomic_compare_exchange_n(&heap->reserved, &count, raised, true, __ATOMIC_ACQUIRE,
                                          __ATOMIC_ACQUIRE));
    return true;
}
