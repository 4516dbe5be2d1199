#include "preload/graph/heaps.h"
#include "preload/graph/roots.h"
#include "preload/graph/signpost.h"

enum { WORD_BITS = 64, WORDS_PER_PAGE = BP_SMALLEST_PAGE / BP_TRACKED_GRAIN / WORD_BITS };

static const struct bp_tracked_region *
tracked_region(struct bp_image *image, const struct bp_tracker *tracker, uintptr_t address)
{
    uintptr_t place =
        (uintptr_t)tracker->regions + (address >> BP_TRACKED_REGION_BITS) * sizeof place;
    uintptr_t region = bp_image_word(image, place);
    return region % BP_SMALLEST_PAGE
               ? NULL
               : bp_image_bytes(image, region, sizeof(struct bp_tracked_region));
}

/* A chunk that was aligned within a larger one is smaller than its page says. */
static void add_chunk(struct bp_graph *graph, uintptr_t start, size_t size,
                      const struct bp_region *region)
{
    struct bp_node *last =
        graph->nodes.count ? bp_node(graph, (uint32_t)graph->nodes.count - 1) : NULL;
    if (last && last->start < start && last->start + last->size > start)
        last->size = start - last->start;
    bool ends_in_a_hole =
        size > region->range.end - start && !bp_image_region(graph->image, start + size - 1);
    bp_graph_add(graph, start, ends_in_a_hole ? region->range.end - start : size, BP_NODE_CHUNK);
}

/* Returns whether the page is the allocator's. */
static bool add_page(struct bp_graph *graph, const struct bp_tracked_region *tracked,
                     uintptr_t page, const struct bp_region *region)
{
    size_t index = page % BP_TRACKED_REGION / BP_SMALLEST_PAGE,
           size = tracked ? tracked->sizes[index] : 0;
    for (size_t word = 0; size && word < WORDS_PER_PAGE; word++) {
        for (uint64_t bits = tracked->chunk_starts[index * WORDS_PER_PAGE + word]; bits;
             bits &= bits - 1) {
            size_t grain = word * WORD_BITS + (size_t)__builtin_ctzll(bits);
            add_chunk(graph, page + grain * BP_TRACKED_GRAIN, size, region);
        }
    }
    return size != 0;
}

static void add_region(struct bp_graph *graph, const struct bp_tracker *tracker,
                       const struct bp_region *region)
{
    const struct bp_tracked_region *tracked = NULL;
    size_t nodes_before = graph->nodes.count;
    uintptr_t run = region->range.start;
    for (uintptr_t page = run; page <= region->range.end; page += BP_SMALLEST_PAGE) {
        if (page == region->range.start || page % BP_TRACKED_REGION == 0)
            tracked = tracked_region(graph->image, tracker, page);
        if (page < region->range.end && add_page(graph, tracked, page, region))
            continue;
        if (run < page)
            bp_roots_exclude(graph, (struct bp_range){run, page});
        run = page + BP_SMALLEST_PAGE;
    }
    if (region->is_brk && graph->nodes.count > nodes_before)
        bp_roots_exclude(graph, region->range);
}

enum bp_heap_state bp_add_tracked_heap(struct bp_graph *graph, const struct bp_image_module *module)
{
    const struct bp_tracker *tracker =
        graph->profiler ? BP_IMAGE_AT(graph->image, graph->profiler->tracker, struct bp_tracker)
                        : NULL;
    if (!tracker || !bp_flag_at(&tracker->is_complete))
        return BP_HEAP_UNKNOWN;
    if (tracker->moves_under_way)
        return BP_HEAP_BUSY;
    size_t first = graph->nodes.count;
    BP_EACH (const struct bp_region, region, graph->image->regions)
        if (region->is_anonymous && region->is_writable)
            add_region(graph, tracker, region);
    for (size_t i = first; i < graph->nodes.count; i++) {
        const struct bp_node *node = bp_node(graph, (uint32_t)i);
        if (node->size > BP_SMALLEST_PAGE)
            bp_roots_exclude(graph, (struct bp_range){node->start, node->start + node->size});
    }
    bp_roots_exclude(graph, module->extent);
    BP_EACH (const struct bp_image_thread, thread, graph->image->threads)
        if (thread->pointer)
            bp_roots_exclude(graph, (struct bp_range){thread->pointer + tracker->locals.start,
                                                      thread->pointer + tracker->locals.end});
    return BP_HEAP_READ;
}
