/* runtime/pool.h: the size-class allocator behind heap blocks and cells.
 * Threads: a cache has one user at a time, and a slot may be given to any cache. A signal handler
 *          may use another cache while its thread is inside the pool.
 * Host:    no malloc, no thread-local storage, no cancellation point; errno is left alone.
 * Slots:   the pool writes only the first 8 bytes of a free slot. A slot reads as zero before its
 *          first use in a size class, and once its memory has gone back to the system. */
#pragma once

#include "runtime/pool/size_class.h"
#include "runtime/pool/span_map.h"

/* The free slots of one class. All zero is valid. */
struct pool_bin {
    struct pool_link *head;
    uint32_t room;  /* how many more slots `head` may take */
    uint16_t limit; /* room, plus the length of `head` */
    uint16_t depot_cursor;
};

/* All zero is a valid, empty cache. */
struct pool_cache {
    struct pool_bin bins[POOL_CLASS_COUNT];
    struct pool_link *spare_batches[POOL_CLASS_COUNT];
};

void *pool_take_slowly(struct pool_cache *cache, size_t size, size_t alignment);
void pool_give_slowly(struct pool_cache *cache, void *slot);

/* Hands everything in the cache back, and leaves it empty and valid. */
void pool_flush(struct pool_cache *cache);

/* For pthread_atfork: the second serves parent and child. The pool works between the two. */
void pool_before_fork(void);
void pool_after_fork(void);

/* A visit to a pool, which may be another process's. */
struct pool_walk {
    /* Where the bytes at one of that process's addresses are, or NULL. */
    const void *(*read)(struct pool_walk *, uintptr_t address, size_t size);
    /* For every slot that may be in use, and free ones among them. */
    void (*visit_slot)(struct pool_walk *, uintptr_t slot, size_t slot_size);
    /* For all the memory that the pool has mapped, its own tables included. */
    void (*visit_mapping)(struct pool_walk *, uintptr_t start, size_t size);
};

/* Takes no lock, and works while that process's threads are stopped anywhere. */
void pool_walk(const struct pool_signpost *signpost, struct pool_walk *walk);

BLOCKS_INLINE void *pool_bin_pop(struct pool_bin *bin)
{
    struct pool_link *slot = bin->head;
    if (blocks_likely(slot)) {
        bin->head = slot->next;
        bin->room++;
    }
    return slot;
}

BLOCKS_INLINE bool pool_bin_push(struct pool_bin *bin, struct pool_link *slot)
{
    if (blocks_unlikely(bin->room == 0))
        return false;
    bin->room--;
    slot->next = bin->head;
    bin->head = slot;
    return true;
}

/* The part of pool_take that makes no call. NULL means "ask pool_take". */
BLOCKS_INLINE void *pool_try_take(struct pool_cache *cache, size_t size, size_t alignment)
{
    size_t last_byte = (size - 1) | (alignment - 1);
    if (blocks_unlikely(last_byte >= POOL_FINE_LIMIT))
        return NULL;
    return pool_bin_pop(&cache->bins[pool_fine_class(last_byte)]);
}

/* Any size; `alignment` is a power of two. Returns NULL when memory has run out. */
BLOCKS_INLINE void *pool_take(struct pool_cache *cache, size_t size, size_t alignment)
{
    void *slot = pool_try_take(cache, size, alignment);
    return blocks_likely(slot) ? slot : pool_take_slowly(cache, size, alignment);
}

/* The part of pool_give that makes no call. It also refuses memory that is not the pool's. */
BLOCKS_INLINE bool pool_try_give(struct pool_cache *cache, void *slot)
{
    /* The bins of POOL_NO_CLASS and POOL_HUGE_CLASS never have room. */
    return pool_bin_push(&cache->bins[pool_class_at(slot)], slot);
}

BLOCKS_INLINE void pool_give(struct pool_cache *cache, void *slot)
{
    if (blocks_unlikely(!pool_try_give(cache, slot)))
        pool_give_slowly(cache, slot);
}

/* Safe for any value. With BLOCKS_OBSERVED defined, a freed slot stays owned and readable,
 * unless it is a huge one. */
static inline bool pool_owns(const void *address)
{
    return pool_class_at(address) != POOL_NO_CLASS;
}

/* For any address that the pool owns. */
static inline size_t pool_slot_size(const void *address)
{
    return __atomic_load_n(&pool_span_at(address)->slot_size, __ATOMIC_RELAXED);
}
