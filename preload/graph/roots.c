#include "preload/graph/roots.h"

void bp_roots_exclude(struct bp_graph *graph, struct bp_range range)
{
    BP_ARRAY_ADD(graph->excluded, graph->failed, range);
}

static void exclude(struct bp_range range, void *graph)
{
    bp_roots_exclude(graph, range);
}

static void make_room(struct bp_range range, void *graph)
{
    (void)range;
    bp_roots_exclude(graph, (struct bp_range){0});
}

/* Our mappings move as they grow, this list's included. So it is given its room first. */
static void exclude_own_memory(struct bp_graph *graph)
{
    size_t count = graph->excluded.count;
    graph->image->each_own_mapping(make_room, graph);
    graph->excluded.count = count;
    graph->image->each_own_mapping(exclude, graph);
}

static void visit_pages(struct bp_image *image, struct bp_range range,
                        const struct bp_region *region, bp_root_visitor *visit, void *argument)
{
    for (uintptr_t at = range.start, end; at < range.end; at = end) {
        end = bp_round_up(at + 1, BP_SMALLEST_PAGE) < range.end
                  ? bp_round_up(at + 1, BP_SMALLEST_PAGE)
                  : range.end;
        if (image->has_data(image, region, at))
            visit((struct bp_part){{at, end}, region->shift}, region, argument);
    }
}

void bp_roots_each(struct bp_graph *graph, bp_root_visitor *visit, void *argument)
{
    if (graph->image->each_own_mapping)
        exclude_own_memory(graph);
    bp_array_sort_by_address(&graph->excluded, sizeof(struct bp_range));
    size_t next = 0, count = graph->excluded.count;
    uintptr_t at = 0;
    BP_EACH (const struct bp_region, region, graph->image->regions) {
        at = at > region->range.start ? at : region->range.start;
        for (; next < count; next++) {
            struct bp_range gap = ((const struct bp_range *)graph->excluded.items)[next];
            if (gap.start >= region->range.end)
                break;
            visit_pages(graph->image, (struct bp_range){at, gap.start}, region, visit, argument);
            at = at > gap.end ? at : gap.end;
        }
        visit_pages(graph->image, (struct bp_range){at, region->range.end}, region, visit,
                    argument);
    }
}
