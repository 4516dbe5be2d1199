#include "analyzer/base/order.h"

#include "analyzer/base/huge_pages.h"

#include <glib.h>
#include <string.h>

int32_t *bp_order_by_key(const int32_t *keys, size_t count)
{
    int64_t lowest = count ? keys[0] : 0, highest = lowest;
    for (size_t i = 0; i < count; i++) {
        lowest = MIN(lowest, keys[i]);
        highest = MAX(highest, keys[i]);
    }
    size_t span = (size_t)(highest - lowest) + 1;
    g_autofree int32_t *next_place = g_new0(int32_t, span + 1);
    for (size_t i = 0; i < count; i++)
        next_place[keys[i] - lowest + 1]++;
    for (size_t key = 1; key < span; key++)
        next_place[key] += next_place[key - 1];
    int32_t *order = g_new0(int32_t, count + 1);
    for (size_t i = 0; i < count; i++)
        order[next_place[keys[i] - lowest]++] = (int32_t)i;
    return order;
}

void bp_sort_by_key(void *items, size_t count, size_t item_size, const int32_t *keys)
{
    size_t in_order = 1, size = count * item_size;
    while (in_order < count && keys[in_order - 1] <= keys[in_order])
        in_order++;
    if (in_order >= count)
        return;
    g_autofree int32_t *order = bp_order_by_key(keys, count);
    g_autofree char *unsorted = memcpy(bp_in_huge_pages(g_malloc(size), size), items, size);
    for (size_t i = 0; i < count; i++)
        memcpy((char *)items + i * item_size, unsorted + (size_t)order[i] * item_size, item_size);
}
