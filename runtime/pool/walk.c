/* Visits everything in a pool, by reading the span map alone. The map may be damaged. */
#include "runtime/pool.h"

static void visit_span(struct pool_walk *walk, uintptr_t start, size_t size_class,
                       const struct pool_span *span)
{
    size_t count = size_class == POOL_HUGE_CLASS ? 1 : span->carved;
    if (size_class == POOL_NO_CLASS || (uintptr_t)span->start != start || !span->slot_size ||
        (count > 1 && count > POOL_SPAN_SIZE / span->slot_size))
        return;
    for (size_t i = 0; i < count; i++)
        walk->visit_slot(walk, start + i * span->slot_size, span->slot_size);
}

static void visit_leaf(struct pool_walk *walk, const struct pool_leaf *leaf, uintptr_t low,
                       uintptr_t high)
{
    uintptr_t run = low;
    for (uintptr_t start = low; start <= high; start += POOL_SPAN_SIZE) {
        size_t index = pool_index_in_leaf((const void *)start);
        if (start < high && leaf->spans[index].start) {
            visit_span(walk, start, leaf->classes[index], &leaf->spans[index]);
            continue;
        }
        if (run < start)
            walk->visit_mapping(walk, run, start - run);
        run = start + POOL_SPAN_SIZE;
    }
}

void pool_walk(const struct pool_signpost *signpost, struct pool_walk *walk)
{
    uintptr_t lowest = signpost->lowest & -(uintptr_t)POOL_SPAN_SIZE;
    uintptr_t highest = signpost->highest & -(uintptr_t)POOL_SPAN_SIZE;
    for (uintptr_t index = lowest >> POOL_LEAF_BITS;
         index < POOL_LEAF_COUNT && index <= highest >> POOL_LEAF_BITS; index++) {
        const uintptr_t *place =
            walk->read(walk, (uintptr_t)signpost->leaves + index * sizeof *place, sizeof *place);
        const struct pool_leaf *leaf =
            place && *place ? walk->read(walk, *place, sizeof *leaf) : NULL;
        if (!leaf)
            continue;
        uintptr_t low = index << POOL_LEAF_BITS, high = (index + 1) << POOL_LEAF_BITS;
        walk->visit_mapping(walk, *place, sizeof *leaf);
        visit_leaf(walk, leaf, low > lowest ? low : lowest, high < highest ? high : highest);
    }
}
