#include "preload/graph/objc_tables.h"
#include "preload/graph/objc.h"

enum { WORD = sizeof(uintptr_t) };

static void let_own_nothing(struct bp_node *node)
{
    if (node && node->kind == BP_NODE_CHUNK) {
        node->traits |= BP_IS_LIBRARYS | BP_IS_WEAK;
        node->language = bp_language_number(&bp_objc_language);
    }
}

/* A library's object may retain itself while it is registered, as gnustep-base's observers do. A
 * weak reference is then all that shows it to be in use. */
static bool is_only_watched(const struct bp_graph *graph, uintptr_t object)
{
    uint32_t index = bp_graph_find(graph, object);
    return index != BP_NO_NODE && !(bp_node(graph, index)->traits & BP_IS_LIBRARYS);
}

static void disown_word(struct bp_graph *graph, uintptr_t place)
{
    graph->failed |= !bp_map_put(&graph->unowning_words, place, true);
}

static struct bp_node *target_of(struct bp_graph *graph, const struct bp_node *node, size_t offset)
{
    return node ? bp_graph_node_at(graph, bp_node_word(graph, node, offset)) : NULL;
}

static bool was_asked_as(const struct bp_node *chunk, size_t size)
{
    return chunk && chunk->kind == BP_NODE_CHUNK &&
           chunk->size - size <= size / 8 + (size_t)2 * WORD;
}

/* libobjc2 has a robin_map from each object to its weak record. */
static void read_libobjc2_weak_table(struct bp_graph *graph, uintptr_t place)
{
    enum { BUCKET = 3 * WORD };
    const struct robin_map {
        uintptr_t begin, end, capacity, buckets, bucket_count;
    } *map = BP_IMAGE_AT(graph->image, place, struct robin_map);
    if (map && map->begin == map->buckets && map->end - map->begin == map->bucket_count * BUCKET)
        let_own_nothing(bp_graph_node_at(graph, map->begin));
}

/* That record is what its __weak variables hold, and outlasts the table at exit. It has the address
 * of an unused variable for a class, then the object, and a count. */
static void read_libobjc2_weak_record(struct bp_graph *graph, struct bp_node *node)
{
    enum { OBJECT = WORD, COUNT = 2 * WORD, SIZE = 3 * WORD };
    uintptr_t class = was_asked_as(node, SIZE) ? bp_node_word(graph, node, 0) : 0;
    const int *unused = bp_image_is_in(graph->image, BP_MODULE_OBJC, class)
                            ? BP_IMAGE_AT(graph->image, class, int)
                            : NULL;
    if (unused && !*unused && bp_node_word(graph, node, COUNT) - 1 < UINT32_MAX &&
        is_only_watched(graph, bp_node_word(graph, node, OBJECT)))
        let_own_nothing(node);
}

/* ObjFW's __weak variables hold the object itself, and its bucket leads to a list of them. */
static void read_objfw_weak_bucket(struct bp_graph *graph, struct bp_node *bucket)
{
    const struct bp_node *record = target_of(graph, bucket, WORD);
    struct bp_node *places = target_of(graph, record, 0);
    size_t count = places ? bp_node_word(graph, record, WORD) : 0;
    if (!count || count > places->size / WORD)
        return;
    uintptr_t object = bp_node_word(graph, bucket, 0);
    for (size_t i = 0; i < count; i++)
        if (!is_only_watched(graph, object) ||
            bp_image_word(graph->image, bp_node_word(graph, places, i * WORD)) != object)
            return;
    for (size_t i = 0; i < count; i++)
        disown_word(graph, bp_node_word(graph, places, i * WORD));
    let_own_nothing(bucket);
    let_own_nothing(places);
}

/* Each of its hash tables starts with two of its functions. */
static void read_objfw_weak_table(struct bp_graph *graph, uintptr_t place)
{
    enum { BUCKETS = 3 * WORD };
    const struct bp_node *table = bp_graph_node_at(graph, bp_image_word(graph->image, place));
    const struct bp_node *buckets =
        table && bp_image_is_in(graph->image, BP_MODULE_OBJC, bp_node_word(graph, table, 0)) &&
                bp_image_is_in(graph->image, BP_MODULE_OBJC, bp_node_word(graph, table, WORD))
            ? target_of(graph, table, BUCKETS)
            : NULL;
    for (size_t at = 0; buckets && at < buckets->size; at += WORD)
        read_objfw_weak_bucket(graph, target_of(graph, buckets, at));
}

static void disown_rest(struct bp_graph *graph, const struct bp_node *pool, size_t used)
{
    for (size_t at = used; at < pool->size; at += WORD)
        if (bp_graph_find(graph, bp_node_word(graph, pool, at)) != BP_NO_NODE)
            disown_word(graph, pool->start + at);
}

/* A thread's newest page is the previous page, the place of the next object, and the objects. Only
 * that page is ever partly drained, and a small record of the thread's starts with it. */
static void read_libobjc2_pool(struct bp_graph *graph, const struct bp_node *node)
{
    enum { POOL_PAGE = 498 * WORD, THREAD_RECORD = 2 * WORD, FIRST_OBJECT = 2 * WORD };
    const struct bp_node *page =
        was_asked_as(node, THREAD_RECORD) ? target_of(graph, node, 0) : NULL;
    size_t used = was_asked_as(page, POOL_PAGE) ? bp_node_word(graph, page, WORD) - page->start : 0;
    if (used >= FIRST_OBJECT && used <= POOL_PAGE && used % WORD == 0)
        disown_rest(graph, page, used);
}

/* ObjFW's thread-local variables are a count, the objects, and their room, which doubles. */
static void read_objfw_pool(struct bp_graph *graph, uintptr_t variables)
{
    enum { LEAST_ROOM = 16 };
    const struct pool {
        uintptr_t count, objects, room;
    } *pool = BP_IMAGE_AT(graph->image, variables, struct pool);
    const struct bp_node *objects = pool ? bp_graph_node_at(graph, pool->objects) : NULL;
    if (objects && pool->room >= LEAST_ROOM && !(pool->room & (pool->room - 1)) &&
        pool->count <= pool->room && was_asked_as(objects, pool->room * WORD))
        disown_rest(graph, objects, pool->count * WORD);
}

/* glibc's list has two words for each module, from 1 on, and its length before it. */
static void read_objfw_pools(struct bp_graph *graph)
{
    enum { ENTRY = 2 * WORD, MOST_MODULES = 1024 };
    BP_EACH (const struct bp_image_thread, thread, graph->image->threads) {
        uintptr_t list =
            bp_image_word(graph->image, thread->pointer + graph->image->machine->module_locals);
        size_t length = list ? bp_image_word(graph->image, list - ENTRY) : 0;
        for (size_t module = 1; module <= length && module < MOST_MODULES; module++)
            read_objfw_pool(graph, bp_image_word(graph->image, list + module * ENTRY));
    }
}

void bp_objc_read_tables(struct bp_graph *graph, const struct bp_image_module *runtime)
{
    BP_EACH (const struct bp_region, region, graph->image->regions) {
        for (uintptr_t at = region->range.start;
             region->is_writable && at < region->range.end && bp_within(&runtime->extent, at);
             at += WORD) {
            read_libobjc2_weak_table(graph, at);
            read_objfw_weak_table(graph, at);
        }
    }
    BP_EACH (struct bp_node, node, graph->nodes) {
        read_libobjc2_weak_record(graph, node);
        read_libobjc2_pool(graph, node);
    }
    read_objfw_pools(graph);
}
