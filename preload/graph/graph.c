#include "preload/graph/graph.h"
#include "preload/graph/language.h"
#include "runtime/abi.h"
#include <sys/mman.h>

enum { GRANULE = 256 };

struct area {
    struct bp_range range;
    uint32_t first_node, end_node;
    size_t first_granule;
};

void *bp_graph_table(struct bp_graph *graph, size_t item_size)
{
    void *table = bp_memory_map(graph->nodes.count * item_size);
    graph->failed |= !table;
    return table;
}

void *bp_graph_sparse_table(struct bp_graph *graph, size_t item_size)
{
    char *table = bp_graph_table(graph, item_size);
    if (table)
        madvise(table - sizeof(struct bp_own_mapping),
                graph->nodes.count * item_size + sizeof(struct bp_own_mapping), MADV_NOHUGEPAGE);
    return table;
}

void bp_graph_add(struct bp_graph *graph, uintptr_t start, size_t size, enum bp_node_kind kind)
{
    graph->failed |= graph->nodes.count >= BP_NO_NODE - 1;
    if (!graph->failed && size && !((start + size) >> BP_MOST_ADDRESS_BITS))
        BP_ARRAY_ADD(graph->nodes, graph->failed,
                     (struct bp_node){.start = start, .size = size, .kind = kind});
}

static void find_areas(struct bp_graph *graph)
{
    struct area *area = NULL;
    for (uint32_t i = 0; i < graph->nodes.count && !graph->failed; i++) {
        const struct bp_node *node = bp_node(graph, i);
        if ((!area || node->start - area->range.end >= BP_SMALLEST_PAGE) &&
            !(area = BP_ARRAY_ADD(graph->areas, graph->failed,
                                  (struct area){.range.start = node->start, .first_node = i})))
            return;
        area->range.end = node->start + node->size;
        area->end_node = i + 1;
    }
}

static void add_granules(struct bp_graph *graph, struct area *area)
{
    area->first_granule = graph->granules.count;
    if (area->end_node - area->first_node == 1)
        return;
    uint32_t node = area->first_node;
    for (uintptr_t at = area->range.start; at < area->range.end && !graph->failed; at += GRANULE) {
        while (bp_node(graph, node)->start + bp_node(graph, node)->size <= at)
            node++;
        BP_ARRAY_ADD(graph->granules, graph->failed, node);
    }
}

void bp_graph_index(struct bp_graph *graph)
{
    find_areas(graph);
    bp_array_sort_by_address(&graph->areas, sizeof(struct area));
    BP_EACH (struct area, area, graph->areas)
        add_granules(graph, area);
    const struct area *areas = graph->areas.items;
    if (!graph->failed && areas)
        graph->span =
            (struct bp_range){areas[0].range.start, areas[graph->areas.count - 1].range.end};
}

void bp_graph_free(struct bp_graph *graph)
{
    bp_array_free(&graph->nodes);
    bp_array_free(&graph->areas);
    bp_array_free(&graph->granules);
    bp_array_free(&graph->excluded);
    bp_map_free(&graph->known);
    bp_map_free(&graph->unowning_words);
    bp_arena_free(&graph->memory);
}

/* Where the first node that may hold the address is named. NULL if none can. */
BP_INLINE const uint32_t *first_candidate(const struct bp_graph *graph, uintptr_t address)
{
    const struct area *area = bp_array_find(&graph->areas, sizeof *area, address);
    if (!area || area->end_node - area->first_node == 1)
        return area ? &area->first_node : NULL;
    return (const uint32_t *)graph->granules.items + area->first_granule +
           (address - area->range.start) / GRANULE;
}

uint32_t bp_graph_search(const struct bp_graph *graph, uintptr_t address)
{
    const uint32_t *first = first_candidate(graph, address);
    if (!first)
        return BP_NO_NODE;
    const struct bp_node *node = bp_node(graph, *first);
    while (node->start + node->size <= address)
        node++;
    return node->start <= address && node->kind != BP_NODE_FREED ? bp_node_index(graph, node)
                                                                 : BP_NO_NODE;
}

void bp_prefetch_targets(const struct bp_graph *graph, uint32_t from,
                         struct bp_prefetches *under_way, const void *table, size_t item_size)
{
    enum { FIRST_BYTES = 64, NEAR = BP_SMALLEST_PAGE };
    const struct bp_node *node = bp_node(graph, from);
    size_t size = node->size < FIRST_BYTES ? node->size & -sizeof(uintptr_t) : FIRST_BYTES;
    /* The program may have protected a page that starts inside it. */
    const uintptr_t *words = (node->start - 1) % BP_SMALLEST_PAGE + size < BP_SMALLEST_PAGE
                                 ? bp_image_bytes(graph->image, node->start, size)
                                 : NULL;
    for (size_t i = 0; words && i < size / sizeof *words; i++) {
        uintptr_t word = bp_word_at((uintptr_t)(words + i));
        if (!bp_within(&graph->span, word) || word - node->start + NEAR < 2 * (uintptr_t)NEAR)
            continue;
        const uint32_t **oldest =
            &under_way->candidates[under_way->count++ % BP_LENGTH(under_way->candidates)];
        if (*oldest) {
            __builtin_prefetch(bp_node(graph, **oldest));
            __builtin_prefetch((const char *)table + **oldest * item_size);
        }
        __builtin_prefetch(*oldest = first_candidate(graph, word));
    }
}

static uintptr_t next_region(const struct bp_image *image, uintptr_t address)
{
    BP_EACH (const struct bp_region, region, image->regions)
        if (region->range.start > address)
            return region->range.start;
    return UINTPTR_MAX;
}

/* A program may protect a page of a chunk, as a guard below a coroutine's stack. */
struct bp_part bp_node_part(const struct bp_graph *graph, const struct bp_node *node, uintptr_t at)
{
    for (uintptr_t end = node->start + node->size, page_end; at < end; at = page_end) {
        const struct bp_region *region = bp_image_region(graph->image, at);
        page_end = region ? bp_round_up(at + 1, BP_SMALLEST_PAGE) : next_region(graph->image, at);
        bool is_whole_page = at % BP_SMALLEST_PAGE == 0 && page_end <= end;
        if (region && (!is_whole_page || graph->image->has_data(graph->image, region, at)))
            return (struct bp_part){{at, page_end < end ? page_end : end}, region->shift};
    }
    return (struct bp_part){0};
}

struct bp_edge bp_edges(const struct bp_graph *graph, uint32_t from)
{
    static const size_t header_size[] = {
        [BP_NODE_CELL] = sizeof(struct Block_byref), [BP_NODE_BLOCK] = sizeof(struct Block_layout)};
    const struct bp_node *node = bp_node(graph, from);
    return (struct bp_edge){
        .from = from, .rest = bp_node_part(graph, node, node->start + header_size[node->kind])};
}

/* What was allocated together often points to one another, and is then found without a search. */
BP_INLINE uint32_t search_near(const struct bp_graph *graph, uint32_t from, uintptr_t address)
{
    uint32_t near = address < bp_node(graph, from)->start ? from - 1 : from + 1;
    const struct bp_node *node = near < graph->nodes.count ? bp_node(graph, near) : NULL;
    return node && address - node->start < node->size && node->kind != BP_NODE_FREED
               ? near
               : bp_graph_search(graph, address);
}

BP_INLINE bool next_pointer(const struct bp_graph *graph, struct bp_edge *edge)
{
    const struct bp_range span = graph->span;
    const struct bp_node *from = bp_node(graph, edge->from);
    uintptr_t others = edge->other_bits;
    for (struct bp_part rest = edge->rest; rest.range.end;) {
        for (uintptr_t at = rest.range.start + rest.shift, end = rest.range.end + rest.shift;
             at + sizeof at <= end; at += sizeof at) {
            uintptr_t word = bp_word_at(at), address = bp_untagged(graph, word);
            if (bp_likely(!bp_within(&span, address)) ||
                (edge->to = search_near(graph, edge->from, address)) == BP_NO_NODE) {
                others |= word;
                continue;
            }
            edge->other_bits = others | (word ^ address);
            rest.range.start = at + sizeof at - rest.shift;
            edge->rest = rest;
            return true;
        }
        if (rest.range.end == from->start + from->size)
            break;
        rest = bp_node_part(graph, from, rest.range.end);
    }
    edge->other_bits = others;
    return false;
}

bool bp_next_edge(struct bp_graph *graph, struct bp_edge *edge)
{
    const struct bp_language *language = bp_language_of(bp_node(graph, edge->from));
    while (next_pointer(graph, edge))
        if (!bp_map_get(&graph->unowning_words, edge->rest.range.start - sizeof(uintptr_t)) &&
            (!language || !language->hold || language->hold(graph, edge) != BP_HOLDS_NOT))
            return true;
    return false;
}

struct bp_edge bp_edge_between(struct bp_graph *graph, uint32_t from, uint32_t to)
{
    for (struct bp_edge edge = bp_edges(graph, from); bp_next_edge(graph, &edge);)
        if (edge.to == to)
            return edge;
    return (struct bp_edge){.from = from, .to = BP_NO_NODE};
}

struct bp_edge bp_edge_at(const struct bp_graph *graph, uint32_t from, size_t offset)
{
    const struct bp_node *node = bp_node(graph, from);
    return (struct bp_edge){.from = from,
                            .to = bp_graph_find(graph, bp_node_word(graph, node, offset)),
                            .rest.range.start = node->start + offset + sizeof(uintptr_t)};
}
