/* preload/graph/graph.h: every live block, cell and malloc chunk, found from any pointer into it,
 * and the state that the steps of one scan share. */
#pragma once
#include "preload/base/map.h"
#include "preload/graph/scan.h"

enum bp_node_kind { BP_NODE_FREED, BP_NODE_CHUNK, BP_NODE_CELL, BP_NODE_BLOCK };

enum bp_reach {
    BP_REACHED_BY_NONE,
    BP_REACHED_BY_LIBRARY, /* only through a library's own tables */
    BP_REACHED_BY_PROGRAM,
};

/* What a language knows of a node: see language.h. */
enum bp_node_trait {
    BP_IS_HANDLE = 1,       /* it runs a handler until it is cancelled: a source, a timer */
    BP_IS_REGISTRATION = 2, /* a handle's entry in a table, which only that handle owns */
    BP_IS_TABLE = 4,        /* what it points to, the library keeps, and not the program */
    BP_IS_LIBRARYS = 8,     /* of no type of the program's */
    BP_IS_WEAK = 16,        /* it points to an object on behalf of weak references */
    BP_IS_TICKET = 32,      /* see tickets.h */
    BP_IS_PASSING = 64,     /* a handle that ends by itself */
};

struct bp_node {
    uint64_t start : 48;
    uint64_t note_place : 16; /* in words past its last whole one, plus one; or 0 */
    uint64_t size : 48, kind : 2, reach : 2, traits : 7;
    uint64_t language : 2;     /* its place in bp_languages, plus one; or 0 */
    uint64_t is_shared : 1;    /* more than one word of live memory points to it */
    uint64_t is_explained : 1; /* see counts.h */
    uint64_t is_plain : 1;     /* it holds only pointers and small numbers */
};

struct bp_graph {
    struct bp_image *image;
    uintptr_t address_mask; /* its machine's */
    struct bp_records *records;
    const struct bp_signpost *profiler; /* NULL unless the process has the preload */
    bool has_notes;                     /* and its state could be read */

    bool has_closures;   /* some nodes are of a language that has its own */
    bool has_made_types; /* and of one whose types may lie outside the modules */
    bool has_objc;       /* an Objective-C runtime is loaded */

    struct bp_array nodes;
    struct bp_array areas;    /* runs of nodes in address order, with no page between them */
    struct bp_array granules; /* for each stretch of an area, its first node */
    struct bp_range span;
    struct bp_array excluded;     /* ranges that are no roots */
    struct bp_map known;          /* answers that are slow to work out, by a hash of the question */
    struct bp_map unowning_words; /* the addresses of pointers that keep nothing alive */
    struct bp_arena memory;
    bool failed; /* for lack of memory */
};

#define BP_NO_NODE UINT32_MAX
enum { BP_LOOK_AHEAD = 12 }; /* nodes, when prefetching */

BP_INLINE struct bp_node *bp_node(const struct bp_graph *graph, uint32_t index)
{
    return (struct bp_node *)graph->nodes.items + index;
}

BP_INLINE uint32_t bp_node_index(const struct bp_graph *graph, const struct bp_node *node)
{
    return (uint32_t)(node - bp_node(graph, 0));
}

BP_INLINE bool bp_node_is_object(const struct bp_node *node)
{
    return node->kind >= BP_NODE_CELL;
}

/* 0 past its end. */
BP_INLINE uintptr_t bp_node_word(const struct bp_graph *graph, const struct bp_node *node,
                                 size_t offset)
{
    const void *word = offset + sizeof(uintptr_t) <= node->size
                           ? bp_image_bytes(graph->image, node->start + offset, sizeof(uintptr_t))
                           : NULL;
    return word ? bp_word_at((uintptr_t)word) : 0;
}

/* For up to `size` of its first bytes. The index may be past the last node. */
BP_INLINE void bp_node_prefetch(const struct bp_graph *graph, size_t index, size_t size)
{
    enum { CACHE_LINE = 64 };
    const struct bp_region *likely = graph->image->last_region;
    const struct bp_node *node =
        index < graph->nodes.count ? bp_node(graph, (uint32_t)index) : NULL;
    for (size_t at = 0; node && likely && at < size && at < node->size; at += CACHE_LINE)
        __builtin_prefetch((const void *)(node->start + likely->shift + at));
}

struct bp_prefetches { /* start with all zero */
    const uint32_t *candidates[4];
    unsigned count;
};

/* Fetches what the search for the node's first pointers will read, and their items in `table`. That
 * is two loads, one after the other, so a later call does the second. */
void bp_prefetch_targets(const struct bp_graph *graph, uint32_t from,
                         struct bp_prefetches *under_way, const void *table, size_t item_size);

/* Zeroed memory with an item for each node, to be freed with bp_memory_unmap. Sets `failed`. */
void *bp_graph_table(struct bp_graph *graph, size_t item_size);
void *bp_graph_sparse_table(struct bp_graph *graph, size_t item_size); /* few items are used */

/* Quickest in address order. */
void bp_graph_add(struct bp_graph *graph, uintptr_t start, size_t size, enum bp_node_kind kind);

/* Call after adding nodes and before finding any. */
void bp_graph_index(struct bp_graph *graph);
void bp_graph_free(struct bp_graph *graph);

uint32_t bp_graph_search(const struct bp_graph *graph, uintptr_t address);

/* Programs keep tags in a pointer's top bits, too. */
BP_INLINE uintptr_t bp_untagged(const struct bp_graph *graph, uintptr_t word)
{
    return word & graph->address_mask;
}

BP_INLINE uint32_t bp_graph_find(const struct bp_graph *graph, uintptr_t word)
{
    uintptr_t address = bp_untagged(graph, word);
    return bp_within(&graph->span, address) ? bp_graph_search(graph, address) : BP_NO_NODE;
}

/* NULL unless a node starts exactly there. */
BP_INLINE struct bp_node *bp_graph_node_at(const struct bp_graph *graph, uintptr_t start)
{
    uint32_t index = bp_graph_find(graph, start);
    return index != BP_NO_NODE && bp_node(graph, index)->start == start ? bp_node(graph, index)
                                                                        : NULL;
}

/* Memory that can be read in one go. */
struct bp_part {
    struct bp_range range;
    uintptr_t shift;
};

/* The first part of the node from address `at` on; empty if there is none. */
struct bp_part bp_node_part(const struct bp_graph *graph, const struct bp_node *node, uintptr_t at);

/* Goes through the pointers in one node:
 *     for (struct bp_edge edge = bp_edges(graph, node); bp_next_edge(graph, &edge);) ... */
struct bp_edge {
    uint32_t from, to;
    struct bp_part rest;  /* starts just past the pointer */
    uintptr_t other_bits; /* those set in any word so far that was no plain pointer */
};

struct bp_edge bp_edges(const struct bp_graph *graph, uint32_t from);
bool bp_next_edge(struct bp_graph *graph, struct bp_edge *edge);

/* Its `to` is BP_NO_NODE if there is no pointer there. It cannot be gone on from. */
struct bp_edge bp_edge_at(const struct bp_graph *graph, uint32_t from, size_t offset);

/* Its `to` is BP_NO_NODE if the pointer is disguised. */
struct bp_edge bp_edge_between(struct bp_graph *graph, uint32_t from, uint32_t to);

BP_INLINE size_t bp_edge_offset(const struct bp_graph *graph, const struct bp_edge *edge)
{
    return edge->to == BP_NO_NODE
               ? 0
               : edge->rest.range.start - sizeof(uintptr_t) - bp_node(graph, edge->from)->start;
}

/* Whether the edge is an entry in a library's table, through which the program holds nothing. */
BP_INLINE bool bp_is_table_entry(const struct bp_node *from, const struct bp_node *to)
{
    return from->traits & BP_IS_TABLE ||
           (to->traits & BP_IS_REGISTRATION && !(from->traits & BP_IS_HANDLE));
}
