#include "preload/graph/counts.h"
#include "preload/graph/dispatch.h"
#include "preload/graph/groups.h"
#include "preload/graph/heaps.h"
#include "preload/graph/objects.h"
#include "preload/graph/paths.h"
#include "preload/graph/records.h"
#include "preload/graph/roots.h"
#include "preload/graph/signpost.h"
#include "preload/graph/tickets.h"
#include "preload/host/threads.h"

enum { MOST_LIST_ENTRIES = 1 << 20 };

/* The first byte says whether a guard is using them. */
static void exclude_guard_leftovers(struct bp_graph *graph, uintptr_t thread_pointer)
{
    uintptr_t start = thread_pointer + (uintptr_t)graph->profiler->guard_scratch;
    const bool *is_busy = BP_IMAGE_AT(graph->image, start, bool);
    if (is_busy && !bp_flag_at(is_busy))
        bp_roots_exclude(graph,
                         (struct bp_range){start, start + graph->profiler->guard_scratch_size});
}

/* A thread that is yet to run has its argument only in the preload's list. */
static void keep_thread_arguments(struct bp_image *image, const struct bp_signpost *profiler)
{
    const struct bp_thread *thread =
        BP_IMAGE_AT(image, bp_image_word(image, (uintptr_t)profiler->threads), struct bp_thread);
    for (size_t count = 0; thread && count < MOST_LIST_ENTRIES;
         count++, thread = BP_IMAGE_AT(image, thread->next, struct bp_thread))
        if (!thread->id)
            BP_IMAGE_ADD(image, kept_words,
                         (struct bp_kept_word){(uintptr_t)thread->argument, BP_STEP_THREAD_LOCAL});
}

static void account_for_profiler(struct bp_graph *graph)
{
    struct bp_image *image = graph->image;
    BP_EACH (const struct bp_image_module, module, image->modules)
        if (module->role == BP_MODULE_PROFILER)
            bp_roots_exclude(graph, module->extent);
    for (uintptr_t place = (uintptr_t)graph->profiler->chunks, chunk, count = 0;
         count < BP_MOST_CHUNKS && (chunk = bp_image_word(image, place));
         place += sizeof place, count++)
        bp_roots_exclude(graph, (struct bp_range){chunk, chunk + BP_CHUNK_SIZE});
    uintptr_t head = (uintptr_t)graph->profiler->mappings, at = head;
    for (size_t count = 0; !image->each_own_mapping && count < MOST_LIST_ENTRIES; count++) {
        const struct bp_own_mapping *mapping = BP_IMAGE_AT(image, at, struct bp_own_mapping);
        if (mapping)
            bp_roots_exclude(graph, (struct bp_range){at, at + mapping->size});
        if (!mapping || (at = (uintptr_t)mapping->next) == head)
            break;
    }
    BP_EACH (const struct bp_image_thread, thread, image->threads)
        exclude_guard_leftovers(graph, thread->pointer);
    keep_thread_arguments(image, graph->profiler);
}

/* The loader prefers any other definition of malloc to libc's. */
static const struct bp_image_module *other_allocator(const struct bp_image *image)
{
    BP_EACH (const struct bp_image_module, module, image->modules)
        if (module->defines_malloc && module->role != BP_MODULE_LIBC)
            return module;
    return NULL;
}

static enum bp_heap_state build(struct bp_graph *graph, bool may_wait)
{
    graph->address_mask = bp_address_mask(graph->image->machine);
    graph->profiler = bp_find_profiler(graph->image);
    graph->has_notes = graph->profiler && !(graph->records->header(graph->records)->caveats &
                                            1U << BP_CAVEAT_UNPROFILED);
    if (graph->profiler)
        account_for_profiler(graph);
    BP_EACH (const struct bp_range, range, graph->image->dead)
        bp_roots_exclude(graph, *range);
    bp_add_pools(graph);
    const struct bp_image_module *allocator = other_allocator(graph->image);
    enum bp_heap_state heap =
        allocator ? bp_add_tracked_heap(graph, allocator) : bp_add_glibc_heap(graph, may_wait);
    bp_graph_index(graph);
    if (graph->failed || graph->image->failed) {
        graph->failed = true;
        return heap;
    }
    if (!allocator && heap != BP_HEAP_BUSY)
        bp_drop_glibc_caches(graph);
    bp_dispatch_drop_caches(graph);
    bp_recognise_objects(graph);
    bp_languages_adopt(graph);
    return heap;
}

static void judge(struct bp_graph *graph, uint32_t number)
{
    bp_count_unnoted_objects(graph);
    bp_explain_counts(graph);
    struct bp_marks marks = bp_mark_reachable(graph);
    bp_record_groups(graph, BP_REACHED_BY_NONE, number);
    bp_record_groups(graph, BP_REACHED_BY_LIBRARY, number);
    bp_record_tickets(graph, &marks, number);
    bp_record_paths(graph, &marks, number);
    bp_marks_free(&marks);
    graph->records->header(graph->records)->hidden_pointers = graph->image->hidden_pointers;
}

enum bp_scan_result bp_scan_image(struct bp_image *image, struct bp_records *records,
                                  uint32_t number, bool may_wait)
{
    struct bp_graph graph = {.image = image, .records = records};
    enum bp_heap_state heap = build(&graph, may_wait);
    bool is_too_soon = heap == BP_HEAP_BUSY && may_wait;
    if (!is_too_soon && heap != BP_HEAP_READ)
        records->header(records)->caveats |= 1U << BP_CAVEAT_OPAQUE_HEAP;
    if (!is_too_soon && !graph.failed)
        judge(&graph, number);
    bp_graph_free(&graph);
    return is_too_soon ? BP_SCAN_TOO_SOON : graph.failed ? BP_SCAN_FAILED : BP_SCAN_DONE;
}

void bp_scan_globals(struct bp_image *image, struct bp_records *records, struct bp_array *objects)
{
    struct bp_graph graph = {.image = image, .records = records};
    build(&graph, false);
    bp_explain_counts(&graph);
    struct bp_marks marks = bp_mark_from_globals(&graph);
    BP_EACH (const struct bp_node, node, graph.nodes)
        if (node->reach != BP_REACHED_BY_NONE && bp_node_is_object(node))
            BP_ARRAY_ADD(*objects, graph.failed, (uintptr_t)node->start);
    bp_marks_free(&marks);
    bp_graph_free(&graph);
}
