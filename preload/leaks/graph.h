/* preload/leaks/graph.h: every live block, cell and malloc chunk, found from any pointer into it.
 * There is one graph, built for one scan. */
#pragma once
#include "preload/base/memory.h"
#include "preload/objects/note.h"

enum bp_node_kind { BP_NODE_FREED, BP_NODE_CHUNK, BP_NODE_CELL, BP_NODE_BLOCK };

struct bp_node {
    uintptr_t start;
    uint64_t size : 61, kind : 2, is_reached : 1;
};

struct bp_graph {
    struct bp_array nodes;
    struct bp_array areas;    /* runs of nodes in address order, with no page between them */
    struct bp_array granules; /* for each stretch of an area, its first node */
    struct bp_range span;
    size_t object_count; /* blocks and cells */
    bool failed;         /* for lack of memory */
};

extern BP_HIDDEN struct bp_graph bp_graph;

#define BP_NO_NODE UINT32_MAX

BP_INLINE struct bp_node *bp_node(uint32_t index)
{
    return (struct bp_node *)bp_graph.nodes.items + index;
}

BP_INLINE bool bp_node_is_object(const struct bp_node *node)
{
    return node->kind >= BP_NODE_CELL;
}

BP_INLINE const struct bp_object_note *bp_node_note(const struct bp_node *node)
{
    return bp_note_of((const void *)node->start);
}

size_t bp_node_references(const struct bp_node *object);

/* Quickest in address order. */
void bp_graph_add(uintptr_t start, size_t size, enum bp_node_kind kind);
void bp_graph_add_objects(void);

/* Call after adding nodes and before finding any. */
void bp_graph_index(void);
void bp_graph_free(void);

uint32_t bp_graph_search(uintptr_t address);

/* Programs keep tags in a pointer's top bits, too. */
BP_INLINE uint32_t bp_graph_find(uintptr_t word)
{
    uintptr_t address = word & (((uintptr_t)1 << BP_ADDRESS_BITS) - 1);
    return bp_within(&bp_graph.span, address) ? bp_graph_search(address) : BP_NO_NODE;
}

/* Visits what can be read of the node, at most a page at a time. */
void bp_graph_each_part(const struct bp_node *node, void (*visit)(struct bp_range));

/* The node that the next pointer in `from` leads to, looking from `*offset` on. Leaves `*offset`
 * just past that pointer. Start with 0. */
uint32_t bp_graph_next_edge(const struct bp_node *from, size_t *offset);
