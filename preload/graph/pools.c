#include "preload/graph/heaps.h"
#include "preload/graph/objects.h"
#include "preload/graph/roots.h"
#include "preload/graph/signpost.h"
#include "runtime/pool.h"

struct pool_reading {
    struct pool_walk walk;
    struct bp_graph *graph;
    bool is_profilers;
};

static const void *read_pool(struct pool_walk *walk, uintptr_t address, size_t size)
{
    struct bp_image *image = ((struct pool_reading *)walk)->graph->image;
    return address % sizeof address ? NULL : bp_image_bytes(image, address, size);
}

static void add_slot(struct pool_walk *walk, uintptr_t slot, size_t slot_size)
{
    const struct pool_reading *reading = (struct pool_reading *)walk;
    bp_add_if_object(reading->graph, slot, slot_size, reading->is_profilers);
}

static void exclude(struct pool_walk *walk, uintptr_t start, size_t size)
{
    bp_roots_exclude(((struct pool_reading *)walk)->graph, (struct bp_range){start, start + size});
}

static void add_pool(uintptr_t address, void *argument)
{
    struct bp_graph *graph = argument;
    struct pool_reading reading = {{read_pool, add_slot, exclude},
                                   graph,
                                   bp_image_is_in(graph->image, BP_MODULE_PROFILER, address)};
    const struct pool_signpost *signpost = BP_IMAGE_AT(graph->image, address, struct pool_signpost);
    if (signpost)
        pool_walk(signpost, &reading.walk);
}

void bp_add_pools(struct bp_graph *graph)
{
    bp_each_signpost(graph->image, POOL_SIGNPOST_MARK, add_pool, graph);
}
