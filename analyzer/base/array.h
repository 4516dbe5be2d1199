/* analyzer/base/array.h: typed arrays that grow: a pointer and a count, both zero at first.
 * Appending may move the array. Free it with g_free(). */
#pragma once
#include "analyzer/base/huge_pages.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

/* The capacity is implied: it is the count, rounded up to a power of two. */
static inline void *bp_array_grow(void *items, size_t count, size_t item_size)
{
    if (!items || (count & (count - 1)) == 0)
        items = bp_in_huge_pages(g_realloc_n(items, count ? 2 * count : 1, item_size),
                                 2 * count * item_size);
    memset((char *)items + count * item_size, 0, item_size);
    return items;
}

static inline void bp_array_sort(void *items, size_t count, size_t item_size,
                                 GCompareDataFunc compare, const void *context)
{
    if (count > 1)
        g_qsort_with_data(items, (int)count, item_size, compare, (void *)context);
}

/* Folds `item` into `kept`. */
typedef void bp_absorber(void *kept, const void *item);

static inline size_t bp_array_join(void *items, size_t count, size_t item_size,
                                   GCompareDataFunc compare, GCompareDataFunc prefer,
                                   const void *context, bp_absorber *absorb)
{
    bp_array_sort(items, count, item_size, compare, context);
    char *kept = items;
    for (size_t first = 0, end; first < count; first = end, kept += item_size) {
        char *run = (char *)items + first * item_size, *best = run, *item = run;
        for (end = first + 1; end < count && !compare(run, item += item_size, (void *)context);
             end++)
            best = prefer && prefer(item, best, (void *)context) < 0 ? item : best;
        for (item = run; absorb && item < run + (end - first) * item_size; item += item_size) {
            if (item != best)
                absorb(best, item);
        }
        memmove(kept, best, item_size);
    }
    return (size_t)(kept - (char *)items) / item_size;
}

/* Adds a zeroed item and gives its address. */
#define BP_APPEND(items, count)                                                                    \
    ((items) = bp_array_grow((items), (count), sizeof *(items)), &(items)[(count)++])

/* A stable sort; `compare` gets `context` as its third argument. */
#define BP_SORT(items, count, compare, context)                                                    \
    bp_array_sort((items), (count), sizeof *(items), (compare), (context))

/* Sorts, and leaves one of each run of equal items: the first in the order of `prefer`, if that is
 * not NULL, and then in their own. `absorb` may be NULL. */
#define BP_JOIN_TO_BEST(items, count, compare, prefer, context, absorb)                            \
    ((count) = bp_array_join((items), (count), sizeof *(items), (compare), (prefer), (context),    \
                             (absorb)))
#define BP_JOIN(items, count, compare, context, absorb)                                            \
    BP_JOIN_TO_BEST(items, count, compare, NULL, context, absorb)

#define BP_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
