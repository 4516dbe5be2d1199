/* Visits everything in the pool, by reading the span map alone. */
#include "runtime/pool.h"

/* The first mapped span at or above `address`, or NULL. */
static char *next_mapped_span(uintptr_t address)
{
    uintptr_t lowest = __atomic_load_n(&pool_lowest_address, __ATOMIC_RELAXED);
    uintptr_t highest = __atomic_load_n(&pool_highest_address, __ATOMIC_RELAXED);
    address = address < lowest ? lowest : address;
    while (address < highest) {
        char *span = (char *)address;
        if (!pool_leaf_at(span))
            address = ((address >> POOL_LEAF_BITS) + 1) << POOL_LEAF_BITS;
        else if (__atomic_load_n(&pool_span_at(span)->start, __ATOMIC_RELAXED))
            return span;
        else
            address += POOL_SPAN_SIZE;
    }
    return NULL;
}

static char *span_after(const char *span)
{
    return next_mapped_span((uintptr_t)span + POOL_SPAN_SIZE);
}

void pool_each_slot(void (*visit)(void *slot, size_t slot_size, void *arg), void *arg)
{
    for (char *start = next_mapped_span(0); start; start = span_after(start)) {
        size_t size_class = pool_class_at(start);
        const struct pool_span *span = pool_span_at(start);
        if (size_class == POOL_NO_CLASS || span->start != start)
            continue;
        size_t count = size_class == POOL_HUGE_CLASS ? 1 : span->carved;
        for (size_t i = 0; i < count; i++)
            visit(start + i * span->slot_size, span->slot_size, arg);
    }
}

void pool_each_mapping(void (*visit)(void *start, size_t size, void *arg), void *arg)
{
    for (char *start = next_mapped_span(0); start;) {
        char *last = start, *next;
        while ((next = span_after(last)) == last + POOL_SPAN_SIZE)
            last = next;
        visit(start, last + POOL_SPAN_SIZE - start, arg);
        start = next;
    }
    for (uintptr_t index = pool_lowest_address >> POOL_LEAF_BITS;
         index < POOL_LEAF_COUNT && index <= pool_highest_address >> POOL_LEAF_BITS; index++) {
        if (pool_leaves[index])
            visit(pool_leaves[index], sizeof(struct pool_leaf), arg);
    }
}
