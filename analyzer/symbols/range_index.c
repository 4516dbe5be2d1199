#include "analyzer/symbols/range_index.h"

#include "analyzer/base/array.h"
#include "analyzer/base/order.h"

void bp_range_index_add(struct bp_range_index *index, uint64_t start, uint64_t end, size_t value)
{
    if (start < end)
        *BP_APPEND(index->ranges, index->count) =
            (struct bp_indexed_range){start, end, (int32_t)value, -1};
}

static int outer_first(const void *left, const void *right, G_GNUC_UNUSED void *context)
{
    const struct bp_indexed_range *a = left, *b = right;
    return a->start != b->start ? BP_COMPARE(a->start, b->start) : BP_COMPARE(b->end, a->end);
}

static int32_t still_open(const struct bp_range_index *index, int32_t range, uint64_t address)
{
    while (range >= 0 && index->ranges[range].end <= address)
        range = index->ranges[range].outer;
    return range;
}

/* Code is spread evenly, so dealing ranges out by address leaves only a few at a time to compare.
 */
static void sort_ranges(struct bp_indexed_range *ranges, size_t count)
{
    uint64_t lowest = UINT64_MAX, highest = 0;
    for (size_t i = 0; i < count; i++) {
        lowest = MIN(lowest, ranges[i].start);
        highest = MAX(highest, ranges[i].start);
    }
    unsigned shift = 0;
    while (count && (highest - lowest) >> shift > 4 * count)
        shift++;
    g_autofree int32_t *piles = g_new(int32_t, count);
    for (size_t i = 0; i < count; i++)
        piles[i] = (int32_t)((ranges[i].start - lowest) >> shift);
    bp_sort_by_key(ranges, count, sizeof *ranges, piles);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count &&
               (ranges[end].start - lowest) >> shift == (ranges[first].start - lowest) >> shift)
            end++;
        BP_SORT(ranges + first, end - first, outer_first, NULL);
    }
}

void bp_range_index_seal(struct bp_range_index *index)
{
    sort_ranges(index->ranges, index->count);
    for (size_t i = 0; i < index->count; i++)
        index->ranges[i].outer = still_open(index, (int32_t)i - 1, index->ranges[i].start);
}

int32_t bp_range_index_find(const struct bp_range_index *index, uint64_t address)
{
    size_t low = 0, high = index->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (index->ranges[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    int32_t range = still_open(index, (int32_t)low - 1, address);
    return range < 0 ? -1 : index->ranges[range].value;
}
