#include "runtime/pool/span_map.h"

#include "runtime/pool.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

struct pool_leaf *pool_leaves[POOL_LEAF_COUNT];

/* Bounds on all the spans ever mapped, which spare a walk most of the table. */
static uintptr_t lowest_address = UINTPTR_MAX, highest_address;

static char *map_memory(size_t size)
{
    char *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    /* A huge page would make sparse tables and purged spans resident. */
    madvise(start, size, MADV_NOHUGEPAGE);
    return start;
}

/* Keeps the top of an oversized mapping: the kernel places mappings downwards, so neighbours
 * touch and merge, and a large pool stays far from the limit on their number. */
static char *map_aligned(size_t size, size_t alignment)
{
    size_t padded_size;
    if (__builtin_add_overflow(size, alignment, &padded_size))
        return NULL;
    char *padded = map_memory(padded_size);
    if (!padded)
        return NULL;
    size_t excess_above = (uintptr_t)padded % alignment;
    char *start = padded + alignment - excess_above;
    munmap(padded, start - padded);
    if (excess_above)
        munmap(start + size, excess_above);
    return start;
}

static bool add_leaf(uintptr_t index)
{
    if (index >= POOL_LEAF_COUNT)
        return false;
    if (__atomic_load_n(&pool_leaves[index], __ATOMIC_ACQUIRE))
        return true;
    struct pool_leaf *none = NULL;
    struct pool_leaf *leaf = (struct pool_leaf *)map_memory(sizeof *leaf);
    if (!leaf)
        return false;
    if (!__atomic_compare_exchange_n(&pool_leaves[index], &none, leaf, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE))
        munmap(leaf, sizeof *leaf);
    return true;
}

static void widen_bounds(uintptr_t low, uintptr_t high)
{
    uintptr_t seen = __atomic_load_n(&lowest_address, __ATOMIC_RELAXED);
    while (low < seen && !__atomic_compare_exchange_n(&lowest_address, &seen, low, true,
                                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    seen = __atomic_load_n(&highest_address, __ATOMIC_RELAXED);
    while (high > seen && !__atomic_compare_exchange_n(&highest_address, &seen, high, true,
                                                       __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
}

static bool record_spans(char *start, size_t size)
{
    uintptr_t low = (uintptr_t)start, high = low + size;
    for (uintptr_t leaf = low >> POOL_LEAF_BITS; leaf <= (high - 1) >> POOL_LEAF_BITS; leaf++) {
        if (!add_leaf(leaf))
            return false;
    }
    widen_bounds(low, high);
    for (char *span = start; span < start + size; span += POOL_SPAN_SIZE)
        __atomic_store_n(&pool_span_at(span)->start, span, __ATOMIC_RELAXED);
    return true;
}

char *pool_map_spans(size_t size, size_t alignment)
{
    int host_errno = errno;
    char *start = map_aligned(size, alignment);
    if (start && !record_spans(start, size)) {
        munmap(start, size);
        start = NULL;
    }
    errno = host_errno;
    return start;
}

static void set_class(const char *address, size_t size_class)
{
    struct pool_leaf *leaf = pool_leaf_at(address);
    __atomic_store_n(&leaf->classes[pool_index_in_leaf(address)], size_class, __ATOMIC_RELEASE);
}

void pool_assign_span(const char *address, size_t size_class, char *start, size_t slot_size)
{
    struct pool_span *span = pool_span_at(address);
    __atomic_store_n(&span->start, start, __ATOMIC_RELAXED);
    __atomic_store_n(&span->slot_size, slot_size, __ATOMIC_RELAXED);
    set_class(address, size_class);
}

void pool_unmap_spans(char *start, size_t size)
{
    for (char *span = start; span < start + size; span += POOL_SPAN_SIZE) {
        set_class(span, POOL_NO_CLASS);
        __atomic_store_n(&pool_span_at(span)->start, NULL, __ATOMIC_RELAXED);
    }
    int host_errno = errno;
    munmap(start, size);
    errno = host_errno;
}

void pool_purge_spans(char *start, size_t size)
{
    int host_errno = errno;
    if (madvise(start, size, MADV_DONTNEED) != 0)
        memset(start, 0, size); /* the program has locked its memory */
    errno = host_errno;
}

/* The first mapped span at or above `address`, or NULL. */
static char *next_mapped_span(uintptr_t address)
{
    uintptr_t lowest = __atomic_load_n(&lowest_address, __ATOMIC_RELAXED);
    uintptr_t highest = __atomic_load_n(&highest_address, __ATOMIC_RELAXED);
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
    for (uintptr_t index = lowest_address >> POOL_LEAF_BITS;
         index < POOL_LEAF_COUNT && index <= highest_address >> POOL_LEAF_BITS; index++) {
        if (pool_leaves[index])
            visit(pool_leaves[index], sizeof(struct pool_leaf), arg);
    }
}
