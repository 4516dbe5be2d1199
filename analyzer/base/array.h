/* analyzer/base/array.h: typed arrays that grow: a pointer and a count, both zero at first.
 * Appending may move the array. Free it with g_free(). */
#pragma once
#include <glib.h>
#include <stdlib.h>
#include <string.h>

/* The capacity is implied: it is the count, rounded up to a power of two. */
static inline void *bp_array_grow(void *items, size_t count, size_t item_size)
{
    if ((count & (count - 1)) == 0)
        items = g_realloc_n(items, count ? 2 * count : 1, item_size);
    memset((char *)items + count * item_size, 0, item_size);
    return items;
}

static inline void bp_array_sort(void *items, size_t count, size_t item_size,
                                 GCompareDataFunc compare, const void *context)
{
    g_qsort_with_data(items, (int)count, item_size, compare, (void *)context);
}

/* Adds a zeroed item and gives its address. */
#define BP_APPEND(items, count)                                                                    \
    ((items) = bp_array_grow((items), (count), sizeof *(items)), &(items)[(count)++])

/* A stable sort; `compare` gets `context` as its third argument. */
#define BP_SORT(items, count, compare, context)                                                    \
    bp_array_sort((items), (count), sizeof *(items), (compare), (context))

#define BP_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
