/* runtime/plain/memory.h: the memory provider of the library with no profiler in it.
 * Each thread has a cache of the pool. Under a memory checker no thread gets one, and every object
 * comes from malloc, where the checker can see it. */
#pragma once

#include "runtime/abi.h"
#include "runtime/pool.h"

/* NULL before the thread's first use, after its exit, and while the cache is in use: a signal
 * handler that arrives then takes the slow path, and leaves the cache alone. */
extern BLOCKS_HIDDEN BLOCKS_THREAD_LOCAL struct pool_cache *blocks_ready_cache;

void *blocks_allocate_slowly(size_t size, size_t alignment);
void blocks_free_slowly(void *object);

BLOCKS_INLINE void *blocks_heap_class(void)
{
    return _NSConcreteMallocBlock;
}

BLOCKS_INLINE struct pool_cache *blocks_borrow_cache(void)
{
    struct pool_cache *cache = blocks_ready_cache;
    blocks_ready_cache = NULL;
    blocks_signal_fence();
    return cache;
}

BLOCKS_INLINE void blocks_return_cache(struct pool_cache *cache)
{
    blocks_signal_fence();
    blocks_ready_cache = cache;
}

/* Makes no call. NULL means "ask blocks_allocate". */
BLOCKS_INLINE void *blocks_try_allocate(size_t size, size_t alignment)
{
    struct pool_cache *cache = blocks_borrow_cache();
    void *object = blocks_likely(cache) ? pool_try_take(cache, size, alignment) : NULL;
    blocks_return_cache(cache);
    return object;
}

BLOCKS_INLINE void *blocks_allocate(size_t size, size_t alignment, enum blocks_object_kind kind)
{
    (void)kind;
    void *object = blocks_try_allocate(size, alignment);
    return blocks_likely(object) ? object : blocks_allocate_slowly(size, alignment);
}

BLOCKS_INLINE void blocks_free(void *object)
{
    struct pool_cache *cache = blocks_borrow_cache();
    bool given = blocks_likely(cache) && pool_try_give(cache, object);
    blocks_return_cache(cache);
    if (blocks_unlikely(!given))
        blocks_free_slowly(object);
}

BLOCKS_INLINE void blocks_abandon(void *object)
{
    blocks_free(object);
}
