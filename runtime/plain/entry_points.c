/* The exported calls that copy and release, for the library with no profiler in it. */
#include "runtime/core.h"

__attribute__((noinline)) static void *copy_from_stack(const void *block)
{
    return blocks_copy_from_stack(block);
}

/* Most blocks are too small to be over-aligned, and are copied with no call and no frame. */
void *_Block_copy(const void *block)
{
    const struct Block_layout *source = block;
    if (blocks_unlikely(!source))
        return NULL;
    int32_t flags = blocks_flags(source);
    if (flags & (BLOCK_NEEDS_FREE | BLOCK_IS_GLOBAL))
        return flags & BLOCK_NEEDS_FREE ? blocks_retain(block) : (void *)block;
    size_t size = source->descriptor->size;
    bool is_small = size > sizeof *source && size < BLOCKS_LEAST_OVER_ALIGNED_SIZE;
    struct Block_layout *heap =
        blocks_likely(is_small) ? blocks_try_allocate(size, BLOCKS_MIN_ALIGNMENT) : NULL;
    return blocks_likely(heap) ? blocks_fill(heap, source, flags, size) : copy_from_stack(block);
}

void *_Block_copy_collectable(const void *block)
{
    return _Block_copy(block);
}

void _Block_release(const void *block)
{
    blocks_release(block);
}

void _Block_object_assign(void *field, const void *object, const int kind)
{
    blocks_assign(field, object, kind);
}

void _Block_object_dispose(const void *object, const int kind)
{
    blocks_dispose(object, kind);
}

bool _Block_tryRetain(const void *block)
{
    return blocks_try_retain(block);
}

bool _Block_isDeallocating(const void *block)
{
    return blocks_is_deallocating(block);
}

void _Block_use_RR2(const Block_callbacks_RR *callbacks)
{
    blocks_set_callbacks(callbacks);
}
