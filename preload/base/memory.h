/* preload/base/memory.h: the profiler's own memory. It never comes from malloc, is always zeroed,
 * and is left out of the leak scan's roots. Call these exclusively. They give NULL on failure. */
#pragma once
#include "preload/common/hints.h"

/* Whole pages, which cost nothing until they are touched. Aligned to a cache line. */
void *bp_memory_map(size_t size);
void bp_memory_unmap(void *memory);
void bp_memory_each_mapping(void (*visit)(struct bp_range));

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

/* Orders items by their first word. libc's qsort would call malloc. */
void bp_array_sort_by_address(struct bp_array *array, size_t item_size);
