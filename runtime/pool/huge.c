#include "runtime/pool/huge.h"

#include "runtime/pool.h"

static size_t round_up(size_t size, size_t step)
{
    return (size + step - 1) & ~(step - 1);
}

void *pool_huge_take(size_t size, size_t alignment)
{
    if (size >> POOL_ADDRESS_BITS)
        return NULL;
    size_t mapped_size = round_up(size, POOL_SPAN_SIZE);
    char *slot = pool_map_spans(mapped_size, round_up(alignment, POOL_SPAN_SIZE));
    if (!slot)
        return NULL;
    for (size_t offset = 0; offset < mapped_size; offset += POOL_SPAN_SIZE)
        pool_assign_span(slot + offset, POOL_HUGE_CLASS, slot, round_up(size, POOL_FINE_STEP));
    return slot;
}

void pool_huge_give(void *slot)
{
    pool_unmap_spans(slot, round_up(pool_slot_size(slot), POOL_SPAN_SIZE));
}
