#include "runtime/pool/huge.h"

#include "runtime/pool.h"

enum { SHELVES = 4, LARGEST_SHELVED = 256 << 10 };

/* Freed slots, so that copying one large literal again and again makes no system call. */
static void *shelves[SHELVES];

static size_t round_up(size_t size, size_t step)
{
    return (size + step - 1) & ~(step - 1);
}

static void **shelf_for(size_t slot_size)
{
    if (slot_size <= POOL_COARSE_LIMIT || slot_size > LARGEST_SHELVED)
        return NULL;
    return &shelves[(slot_size - 1) / (LARGEST_SHELVED / SHELVES)];
}

static void unmap_slot(void *slot)
{
    if (slot)
        pool_unmap_spans(slot, round_up(pool_slot_size(slot), POOL_SPAN_SIZE));
}

static void *map_slot(size_t slot_size, size_t alignment)
{
    size_t mapped_size = round_up(slot_size, POOL_SPAN_SIZE);
    char *slot = pool_map_spans(mapped_size, round_up(alignment, POOL_SPAN_SIZE));
    for (size_t offset = 0; slot && offset < mapped_size; offset += POOL_SPAN_SIZE)
        pool_assign_span(slot + offset, POOL_HUGE_CLASS, slot, slot_size);
    return slot;
}

void *pool_huge_take(size_t size, size_t alignment)
{
    if (size >> POOL_ADDRESS_BITS)
        return NULL;
    size_t slot_size = round_up(size, POOL_FINE_STEP);
    void **shelf = shelf_for(slot_size);
    void *slot = shelf ? __atomic_exchange_n(shelf, NULL, __ATOMIC_ACQUIRE) : NULL;
    if (slot && pool_slot_size(slot) == slot_size && (uintptr_t)slot % alignment == 0)
        return slot;
    unmap_slot(slot);
    return map_slot(slot_size, alignment);
}

void pool_huge_give(void *slot)
{
    void **shelf = shelf_for(pool_slot_size(slot));
    unmap_slot(shelf ? __atomic_exchange_n(shelf, slot, __ATOMIC_ACQ_REL) : slot);
}
