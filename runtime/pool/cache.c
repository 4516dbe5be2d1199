/* Refills and empties the bins of a cache. A bin has a spare batch beside it, so that use which
 * swings around the edge of a batch stays within the cache. */
#include "runtime/pool.h"

#include "runtime/pool/depot.h"
#include "runtime/pool/huge.h"
#include "runtime/pool/spans.h"

/* When a burst is released in random order, each cached slot keeps another span resident. */
enum { SCATTERED_BIN_LIMIT = 8 };

static struct pool_link *take_spare(struct pool_cache *cache, size_t size_class)
{
    struct pool_link *batch = cache->spare_batches[size_class];
    cache->spare_batches[size_class] = NULL;
    return batch;
}

static void refill(struct pool_cache *cache, size_t size_class)
{
    struct pool_bin *bin = &cache->bins[size_class];
    bin->limit = pool_batch_length(size_class);
    bin->room = 0;
    bin->head = take_spare(cache, size_class);
    if (!bin->head)
        bin->head = pool_depot_take(size_class, &bin->depot_cursor);
    if (!bin->head)
        bin->room = bin->limit - pool_spans_take(size_class, bin->limit, &bin->head);
}

void *pool_take_slowly(struct pool_cache *cache, size_t size, size_t alignment)
{
    size = size ? size : 1;
    size_t size_class = pool_class_for((size - 1) | (alignment - 1));
    if (size_class == POOL_HUGE_CLASS)
        return pool_huge_take(size, alignment);
    struct pool_bin *bin = &cache->bins[size_class];
    if (!bin->head)
        refill(cache, size_class);
    void *slot = pool_bin_pop(bin);
    /* A handler that interrupted the holder of the lock can still map a slot of its own. */
    return slot ? slot : pool_huge_take(pool_class_size(size_class), alignment);
}

/* Finds a full batch a place where it stays whole. Otherwise the spare goes back to its spans. */
static bool keep_batch(struct pool_cache *cache, size_t size_class, struct pool_link *batch)
{
    struct pool_link *older = take_spare(cache, size_class);
    if (older && !pool_depot_give(size_class, &cache->bins[size_class].depot_cursor, older)) {
        pool_spans_give(older);
        return false;
    }
    cache->spare_batches[size_class] = batch;
    return true;
}

static void make_room(struct pool_cache *cache, size_t size_class)
{
    struct pool_bin *bin = &cache->bins[size_class];
    size_t limit = pool_batch_length(size_class);
    if (bin->limit != limit || !keep_batch(cache, size_class, bin->head)) {
        bool scattered = pool_spans_give(bin->head) > bin->limit / 2U;
        if (scattered && limit > SCATTERED_BIN_LIMIT)
            limit = SCATTERED_BIN_LIMIT;
    }
    bin->head = NULL;
    bin->room = bin->limit = limit;
}

void pool_give_slowly(struct pool_cache *cache, void *slot)
{
    size_t size_class = pool_class_at(slot);
    if (size_class == POOL_HUGE_CLASS) {
        pool_huge_give(slot);
    } else if (size_class != POOL_NO_CLASS) {
        make_room(cache, size_class);
        pool_bin_push(&cache->bins[size_class], slot);
    }
}

void pool_flush(struct pool_cache *cache)
{
    for (size_t size_class = POOL_FIRST_CLASS; size_class < POOL_HUGE_CLASS; size_class++) {
        struct pool_bin *bin = &cache->bins[size_class];
        if (bin->limit == 0)
            continue;
        pool_spans_give(bin->head);
        pool_spans_give(take_spare(cache, size_class));
        *bin = (struct pool_bin){0};
    }
}
