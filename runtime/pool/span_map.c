#include "runtime/pool/span_map.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

struct pool_leaf *pool_leaves[POOL_LEAF_COUNT];
struct pool_signpost pool_signpost = {POOL_SIGNPOST_MARK, pool_leaves, UINTPTR_MAX, 0};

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
    uintptr_t seen = __atomic_load_n(&pool_signpost.lowest, __ATOMIC_RELAXED);
    while (low < seen && !__atomic_compare_exchange_n(&pool_signpost.lowest, &seen, low, true,
                                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    seen = __atomic_load_n(&pool_signpost.highest, __ATOMIC_RELAXED);
    while (high > seen && !__atomic_compare_exchange_n(&pool_signpost.highest, &seen, high, true,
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

void pool_back_with_huge_page(char *start, size_t size)
{
    int host_errno = errno;
    madvise(start, size, MADV_HUGEPAGE);
    *(volatile char *)start = 0;
    /* The page stays whole, but the kernel will not put it together again after a purge. */
    madvise(start, size, MADV_NOHUGEPAGE);
    errno = host_errno;
}
