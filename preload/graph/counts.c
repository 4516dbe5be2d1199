#include "preload/graph/counts.h"
#include "preload/graph/language.h"
#include "preload/graph/objects.h"

struct account {
    uint32_t pointers; /* from other counted nodes */
    uint32_t last_holder;
};

static bool is_counted(const struct bp_node *node)
{
    return node->kind == BP_NODE_BLOCK ||
           (bp_language_of(node) && bp_language_of(node)->references);
}

static size_t references_of(struct bp_graph *graph, const struct bp_node *node)
{
    return node->kind == BP_NODE_BLOCK ? bp_object_references(graph, node)
                                       : bp_language_of(node)->references(graph, node);
}

static bool is_counted_reference(struct bp_graph *graph, const struct bp_edge *edge)
{
    const struct bp_node *from = bp_node(graph, edge->from);
    const struct bp_language *language = bp_language_of(from);
    uintptr_t word = bp_node_word(graph, from, bp_edge_offset(graph, edge));
    return is_counted(from) && bp_untagged(graph, word) == bp_node(graph, edge->to)->start &&
           (!language || language->hold(graph, edge) == BP_HOLDS);
}

bool bp_is_uncounted_edge(struct bp_graph *graph, const struct bp_edge *edge)
{
    return bp_node(graph, edge->to)->is_explained && !is_counted_reference(graph, edge);
}

/* Counting too few only leaves an object unexplained, so each holder counts once. */
static void count_pointers(struct bp_graph *graph, struct account *accounts, uint32_t from)
{
    for (struct bp_edge edge = bp_edges(graph, from); bp_next_edge(graph, &edge);) {
        struct account *account = &accounts[edge.to];
        if (account->last_holder != from + 1 && is_counted_reference(graph, &edge))
            *account = (struct account){account->pointers + 1, from + 1};
    }
}

void bp_explain_counts(struct bp_graph *graph)
{
    if (!graph->has_closures)
        return;
    struct account *accounts = bp_graph_table(graph, sizeof *accounts);
    for (uint32_t index = 0; !graph->failed && index < graph->nodes.count; index++)
        if (is_counted(bp_node(graph, index)))
            count_pointers(graph, accounts, index);
    for (uint32_t index = 0; !graph->failed && index < graph->nodes.count; index++) {
        struct bp_node *node = bp_node(graph, index);
        node->is_explained = is_counted(node) && accounts[index].pointers &&
                             accounts[index].pointers == references_of(graph, node);
    }
    bp_memory_unmap(accounts);
}
