#include "runtime/pool/depot.h"

#include "runtime/pool/spans.h"

enum {
    BATCH_BYTES = 4096,
    MOST_SHELVES = 128,
    COARSE_SHELVES = 8,
    MOST_SURPLUS = 32,
};

static struct depot {
    _Alignas(64) unsigned surplus; /* batches refused, less batches missed; zero when open */
    _Alignas(64) struct pool_link *shelves[MOST_SHELVES];
} depots[POOL_CLASS_COUNT];

size_t pool_batch_length(size_t size_class)
{
    size_t length = BATCH_BYTES / pool_class_size(size_class);
    return length ? length : 1;
}

/* A power of two. */
static size_t shelf_count(size_t size_class)
{
    return size_class < POOL_FIRST_COARSE_CLASS ? MOST_SHELVES : COARSE_SHELVES;
}

/* The surplus is a hint, so an update may be lost. */
static unsigned surplus_of(const struct depot *depot)
{
    return __atomic_load_n(&depot->surplus, __ATOMIC_RELAXED);
}

static void set_surplus(struct depot *depot, unsigned surplus)
{
    __atomic_store_n(&depot->surplus, surplus, __ATOMIC_RELAXED);
}

static struct pool_link *clear_shelf(struct pool_link **shelf)
{
    if (!__atomic_load_n(shelf, __ATOMIC_RELAXED))
        return NULL;
    return __atomic_exchange_n(shelf, NULL, __ATOMIC_ACQUIRE);
}

static bool fill_shelf(struct pool_link **shelf, struct pool_link *batch)
{
    struct pool_link *seen = __atomic_load_n(shelf, __ATOMIC_RELAXED);
    return !seen && __atomic_compare_exchange_n(shelf, &seen, batch, false, __ATOMIC_RELEASE,
                                                __ATOMIC_RELAXED);
}

struct pool_link *pool_depot_take(size_t size_class, uint16_t *cursor)
{
    struct depot *depot = &depots[size_class];
    unsigned surplus = surplus_of(depot);
    if (surplus > 0) {
        set_surplus(depot, surplus - 1);
        return NULL;
    }
    size_t count = shelf_count(size_class);
    for (size_t i = *cursor, end = i + count; i < end; i++) {
        struct pool_link *batch = clear_shelf(&depot->shelves[i & (count - 1)]);
        if (batch) {
            *cursor = i + 1;
            return batch;
        }
    }
    return NULL;
}

bool pool_depot_give(size_t size_class, uint16_t *cursor, struct pool_link *batch)
{
    struct depot *depot = &depots[size_class];
    unsigned surplus = surplus_of(depot);
    if (surplus > 0) {
        if (surplus < MOST_SURPLUS)
            set_surplus(depot, surplus + 1);
        return false;
    }
    size_t count = shelf_count(size_class);
    for (size_t i = *cursor, end = i + count; i < end; i++) {
        if (fill_shelf(&depot->shelves[i & (count - 1)], batch)) {
            *cursor = i + 1;
            return true;
        }
    }
    set_surplus(depot, MOST_SURPLUS);
    for (size_t i = 0; i < count; i++)
        pool_spans_give(clear_shelf(&depot->shelves[i]));
    return false;
}
