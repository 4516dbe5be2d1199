/* runtime/pool/span_map.h: from any address to what the pool knows about it.
 * The pool's memory comes in aligned spans. Their records live apart, in a two-level table, so a
 * span can go back to the system whole. Nothing here takes a lock or changes errno. */
#pragma once

#include "runtime/compiler.h"
#include "runtime/pool/size_class.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    POOL_ADDRESS_BITS = 48, /* Linux maps nothing higher unless it is asked to */
    POOL_LEAF_BITS = 32,
    POOL_SPAN_BITS = 16,
    POOL_SPAN_SIZE = 1 << POOL_SPAN_BITS,
    POOL_LEAF_COUNT = 1 << (POOL_ADDRESS_BITS - POOL_LEAF_BITS),
    POOL_SPANS_PER_LEAF = 1 << (POOL_LEAF_BITS - POOL_SPAN_BITS),
};

/* The start of a free slot. */
struct __attribute__((may_alias)) pool_link {
    struct pool_link *next;
};

struct pool_span {
    char *start; /* of the span, or of the huge slot that covers it; NULL if not mapped */
    size_t slot_size;
    struct pool_link *free_slots;
    struct pool_span *next, *previous;
    uint16_t carved; /* slots from this index on are unused, and on no list */
    uint16_t taken;  /* slots that are in use or in some cache */
    bool idle;       /* empty, but still resident */
    /* In the record of a region's first span: */
    uint8_t region_spans_in_use;
    bool region_is_huge_page;
};

struct pool_leaf {
    uint8_t classes[POOL_SPANS_PER_LEAF]; /* apart from `spans`: every release reads one */
    struct pool_span spans[POOL_SPANS_PER_LEAF];
};

extern BLOCKS_HIDDEN struct pool_leaf *pool_leaves[POOL_LEAF_COUNT];

/* Change the last digit with the layout of these tables. */
#define POOL_SIGNPOST_MARK "\177blocks pool v1"

/* A leak scan finds this among a program's data by its mark, even in a core file. */
struct pool_signpost {
    _Alignas(16) char mark[16];
    struct pool_leaf *const *leaves;
    uintptr_t lowest, highest; /* bounds on all the spans ever mapped */
};

extern BLOCKS_HIDDEN struct pool_signpost pool_signpost;

BLOCKS_INLINE struct pool_leaf *pool_leaf_at(const void *address)
{
    uintptr_t index = (uintptr_t)address >> POOL_LEAF_BITS;
    if (blocks_unlikely(index >= POOL_LEAF_COUNT))
        return NULL;
    return __atomic_load_n(&pool_leaves[index], __ATOMIC_ACQUIRE);
}

BLOCKS_INLINE size_t pool_index_in_leaf(const void *address)
{
    return ((uintptr_t)address >> POOL_SPAN_BITS) % POOL_SPANS_PER_LEAF;
}

/* Safe for any value. */
BLOCKS_INLINE size_t pool_class_at(const void *address)
{
    struct pool_leaf *leaf = pool_leaf_at(address);
    if (blocks_unlikely(!leaf))
        return POOL_NO_CLASS;
    return __atomic_load_n(&leaf->classes[pool_index_in_leaf(address)], __ATOMIC_ACQUIRE);
}

/* Only for an address that came from pool_map_spans. */
BLOCKS_INLINE struct pool_span *pool_span_at(const void *address)
{
    struct pool_leaf **leaf = &pool_leaves[(uintptr_t)address >> POOL_LEAF_BITS];
    return &__atomic_load_n(leaf, __ATOMIC_RELAXED)->spans[pool_index_in_leaf(address)];
}

/* Maps zeroed spans, as yet without a class, or returns NULL. `size` and `alignment` are multiples
 * of the span size. */
char *pool_map_spans(size_t size, size_t alignment);
void pool_unmap_spans(char *start, size_t size);

/* Gives the memory back to the system. It stays mapped, and reads as zero. */
void pool_purge_spans(char *start, size_t size);

/* Makes untouched spans resident at once, as a huge page, where the system allows that. */
void pool_back_with_huge_page(char *start, size_t size);

/* Makes the span at `address` part of the pool, with slots that begin at `start`. */
void pool_assign_span(const char *address, size_t size_class, char *start, size_t slot_size);
