/* preload/base/memory.h: the profiler's own memory. It never comes from malloc, is always zeroed,
 * and is left out of the leak scan's roots. Call these exclusively. They give NULL on failure. */
#pragma once
#include "preload/common/hints.h"

/* Whole pages, which cost nothing until they are touched. Aligned to a cache line. */
void *bp_memory_map(size_t size);
void bp_memory_unmap(void *memory);
void bp_memory_each_mapping(void (*visit)(struct bp_range, void *), void *argument);

/* The start of each of those mappings. They form a ring. */
struct bp_own_mapping {
    struct bp_own_mapping *previous, *next;
    size_t size;
    void *earlier_in_arena;
} __attribute__((aligned(64)));

extern BP_HIDDEN struct bp_own_mapping bp_own_mappings;

/* Small objects that are never freed one by one. */
struct bp_arena { /* all zero is empty */
    char *next, *end;
    void *last_mapping;
};
void *bp_arena_take(struct bp_arena *arena, size_t size);
void bp_arena_free(struct bp_arena *arena);
void *bp_memory_keep(size_t size); /* from an arena that lasts as long as the process */

/* A growing array of one type of item. Items move as it grows. */
struct bp_array { /* all zero is empty */
    void *items;
    size_t count, capacity;
};
void *bp_array_add(struct bp_array *array, size_t item_size);
void bp_array_free(struct bp_array *array);

/* Appends the value, and gives its place. Without memory it gives NULL and sets `failed`. */
#define BP_ARRAY_ADD(array, failed, ...)                                                           \
    ({                                                                                             \
        __auto_type value_ = __VA_ARGS__;                                                          \
        __typeof__(value_) *place_ = (array).count < (array).capacity                              \
                                         ? (__typeof__(value_) *)(array).items + (array).count++   \
                                         : bp_array_add(&(array), sizeof value_);                  \
        if (place_)                                                                                \
            *place_ = value_;                                                                      \
        else                                                                                       \
            (failed) = true;                                                                       \
        place_;                                                                                    \
    })

/* The array must not grow meanwhile. */
#define BP_EACH(type, item, array)                                                                 \
    for (__typeof__(type) *(item) = (array).items;                                                 \
         (item) && (item) < (__typeof__(type) *)(array).items + (array).count; (item)++)

/* Among items that start with a struct bp_range and are in its order, the one that holds the
 * address, or NULL. */
BP_INLINE void *bp_array_find(const struct bp_array *array, size_t item_size, uintptr_t address)
{
    char *item = array->items;
    for (size_t count = array->count; count > 1; count -= count / 2) {
        char *middle = item + count / 2 * item_size;
        item = ((const struct bp_range *)middle)->start <= address ? middle : item;
    }
    return array->count && bp_within((const struct bp_range *)item, address) ? item : NULL;
}

/* Orders items by their first word. libc's qsort would call malloc. */
void bp_array_sort_by_address(struct bp_array *array, size_t item_size);
