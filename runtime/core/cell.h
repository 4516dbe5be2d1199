/* runtime/core/cell.h: moving the cells of __block variables, and counting references to them.
 * However many threads race to move a cell, they get one heap cell, and `keep` runs once. */
#pragma once

#include "runtime/core/count.h"
#include "runtime/core/memory.h"
#include "runtime/core/teardown.h"

/* Returns the heap cell, with a reference for the caller, or NULL when memory has run out. */
struct Block_byref *blocks_cell_move(struct Block_byref *stack);

static inline size_t blocks_cell_reference_count(const void *heap)
{
    return blocks_count(&((const struct Block_byref *)heap)->flags);
}

BLOCKS_INLINE struct Block_byref *blocks_cell_retain(struct Block_byref *heap)
{
    return blocks_count_up(heap, &heap->flags);
}

/* As blocks_cell_move, for a cell that is anywhere. */
BLOCKS_INLINE void *blocks_cell_share(const void *cell)
{
    struct Block_byref *current = blocks_cell_current(cell);
    if (blocks_cell_flags(current) & BLOCK_BYREF_NEEDS_FREE)
        return blocks_cell_retain(current);
    return blocks_cell_move(current);
}

BLOCKS_INLINE void blocks_cell_end(struct Block_byref *heap)
{
    if (blocks_cell_flags(heap) & BLOCK_BYREF_HAS_COPY_DISPOSE)
        blocks_tear_down_cell(heap);
    else
        blocks_free(heap);
}

void blocks_cell_release_slowly(struct Block_byref *heap);

/* For NULL or any cell. One that never moved has no references. */
BLOCKS_INLINE void blocks_cell_release(const void *cell)
{
    if (blocks_unlikely(!cell))
        return;
    struct Block_byref *heap = blocks_cell_current(cell);
    if (!(blocks_cell_flags(heap) & BLOCK_BYREF_NEEDS_FREE))
        return;
    enum blocks_countdown result = blocks_try_count_down(&heap->flags, false);
    if (result == BLOCKS_NOT_COUNTED)
        blocks_cell_release_slowly(heap);
    else if (result == BLOCKS_WAS_LAST)
        blocks_cell_end(heap);
}
