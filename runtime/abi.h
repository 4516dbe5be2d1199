/* runtime/abi.h: reading the fields of blocks and cells. Of a heap object's header the runtime uses
 * only the flags: Swift counts in a block's `reserved`, as if it were one of its own objects. */
#pragma once

#include "runtime/compiler.h"
#include "runtime/include/Block_private.h"

enum blocks_object_kind { BLOCKS_BLOCK, BLOCKS_CELL };

enum {
    BLOCKS_RUNTIME_FLAGS = BLOCK_REFCOUNT_MASK | BLOCK_DEALLOCATING,
    BLOCKS_FLAG_CELL_CLAIMED = 1, /* on a stack cell: some thread is running its keep helper */
    BLOCKS_MIN_ALIGNMENT = 16,
    BLOCKS_LEAST_OVER_ALIGNED_SIZE = 4 * BLOCKS_MIN_ALIGNMENT,
};

static inline bool blocks_is_cell_kind(int kind)
{
    return (kind & ~BLOCK_FIELD_IS_WEAK) == BLOCK_FIELD_IS_BYREF;
}

static inline int32_t blocks_flags(const struct Block_layout *block)
{
    return __atomic_load_n(&block->flags, __ATOMIC_RELAXED);
}

static inline int32_t blocks_cell_flags(const struct Block_byref *cell)
{
    return __atomic_load_n(&cell->flags, __ATOMIC_RELAXED);
}

/* For NULL or any block. NULL if its descriptor has no signature and no layout. */
static inline const struct Block_descriptor_3 *blocks_types(const struct Block_layout *block)
{
    if (!block || !(blocks_flags(block) & BLOCK_HAS_SIGNATURE))
        return NULL;
    size_t offset = sizeof(struct Block_descriptor_1);
    if (blocks_flags(block) & BLOCK_HAS_COPY_DISPOSE)
        offset += sizeof(struct Block_descriptor_2);
    return (const struct Block_descriptor_3 *)((const char *)block->descriptor + offset);
}

/* Where the variable lives now: `cell` itself, or its heap copy. */
static inline struct Block_byref *blocks_cell_current(const struct Block_byref *cell)
{
    return __atomic_load_n(&cell->forwarding, __ATOMIC_ACQUIRE);
}

/* Only for a cell with BLOCK_BYREF_HAS_COPY_DISPOSE. */
static inline const struct Block_byref_2 *blocks_cell_helpers(const struct Block_byref *cell)
{
    return (const struct Block_byref_2 *)(cell + 1);
}

/* The offset at which a cell's own fields end. */
static inline size_t blocks_cell_header_size(int32_t flags)
{
    size_t size = sizeof(struct Block_byref);
    if (flags & BLOCK_BYREF_HAS_COPY_DISPOSE)
        size += sizeof(struct Block_byref_2);
    if ((flags & BLOCK_BYREF_LAYOUT_MASK) == BLOCK_BYREF_LAYOUT_EXTENDED)
        size += sizeof(struct Block_byref_3);
    return size;
}

/* The ABI does not carry an object's alignment. It is at most that of the original, and at most
 * half the size: an aligned capture follows a header padded to that alignment. */
static inline size_t blocks_alignment(const void *source, size_t size)
{
    if (blocks_likely(size < BLOCKS_LEAST_OVER_ALIGNED_SIZE))
        return BLOCKS_MIN_ALIGNMENT;
    size_t half = (size_t)1 << (62 - __builtin_clzl(size));
    size_t bounds = (uintptr_t)source | half;
    size_t alignment = bounds & -bounds;
    return alignment < BLOCKS_MIN_ALIGNMENT ? BLOCKS_MIN_ALIGNMENT : alignment;
}
