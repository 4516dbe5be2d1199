/* runtime/core/block.h: copying blocks, and counting the references to heap blocks. */
#pragma once

#include "runtime/core/bytes.h"
#include "runtime/core/callbacks.h"
#include "runtime/core/count.h"
#include "runtime/core/memory.h"
#include "runtime/core/teardown.h"

/* Runs the copy helper. Returns `heap`, or NULL after undoing a copy that ran out of memory. */
void *blocks_copy_captures(struct Block_layout *heap, const struct Block_layout *source);

BLOCKS_INLINE void blocks_fill_header(struct Block_layout *heap, const struct Block_layout *source,
                                      int32_t flags)
{
    heap->isa = blocks_heap_class();
    heap->flags = blocks_heap_flags(flags, 1);
    heap->reserved = source->reserved;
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
    struct Block_layout *heap = blocks_allocate(size, blocks_alignment(source, size), BLOCKS_BLOCK);
    if (blocks_unlikely(!heap))
        return NULL;
    return blocks_fill(heap, source, blocks_flags(source), size);
}

static inline size_t blocks_reference_count(const void *heap)
{
    return blocks_count(&((const struct Block_layout *)heap)->flags);
}

/* Returns `heap`. */
BLOCKS_INLINE void *blocks_retain(const void *heap)
{
    return blocks_count_up((void *)heap, &((struct Block_layout *)heap)->flags);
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

/* For NULL or any block. */
BLOCKS_INLINE void blocks_release(const void *block)
{
    struct Block_layout *heap = (struct Block_layout *)block;
    if (blocks_unlikely(!heap))
        return;
    int32_t flags = blocks_flags(heap);
    if (!(flags & BLOCK_NEEDS_FREE))
        return;
    /* A dispose helper could be what clears a weak reference, even before the first tryRetain. */
    bool is_plain = !(flags & BLOCK_HAS_COPY_DISPOSE) && !blocks_weak_references_exist();
    enum blocks_countdown result = blocks_try_count_down(&heap->flags, !is_plain);
    if (result == BLOCKS_NOT_COUNTED)
        blocks_release_block_slowly(heap);
    else if (result == BLOCKS_WAS_LAST && is_plain)
        blocks_free(heap);
    else if (result == BLOCKS_WAS_LAST)
        blocks_tear_down_block(heap);
}

/* For NULL or any block. */
static inline bool blocks_is_deallocating(const void *block)
{
    const int32_t both = BLOCK_NEEDS_FREE | BLOCK_DEALLOCATING;
    return block && (blocks_flags(block) & both) == both;
}

/* For NULL or any block. Stack and global blocks have no count, and always succeed. */
static inline bool blocks_try_retain(const void *block)
{
    struct Block_layout *heap = (struct Block_layout *)block;
    if (!heap || !(blocks_flags(heap) & BLOCK_NEEDS_FREE))
        return heap != NULL;
    blocks_expect_weak_references();
    return blocks_count_up_slowly(&heap->flags, true);
}
