/* preload/graph/language.h: what a language or a library knows of its own objects.
 * The rest of the scan sees only untyped nodes. Each language is a file that fills in this. */
#pragma once
#include "preload/graph/graph.h"

enum { BP_LONGEST_STEP_NAME = 256 };

/* One node of a path or a cycle, and the pointer by which it holds the next. */
struct bp_step_description {
    enum bp_step_kind kind;
    char type[BP_LONGEST_STEP_NAME], field[BP_LONGEST_STEP_NAME];
};

enum bp_edge_strength { BP_HOLDS_NOT, BP_MAY_HOLD, BP_HOLDS };

struct bp_language {
    bool makes_types; /* at run time, outside any module */
    /* Is asked once for each first word of a chunk that could be a type. Returns what the
     * language wants to remember of chunks that start so, or NULL if they are not its own. */
    const void *(*read_type)(struct bp_graph *graph, uintptr_t first_word);
    /* Takes such a chunk, and may set traits, on other nodes too. False if it is no object after
     * all. */
    bool (*adopt)(struct bp_graph *graph, struct bp_node *node, const void *type);
    /* In place of `adopt`, for objects that do not start with their type: takes them all. */
    void (*find_objects)(struct bp_graph *graph);
    /* Whether a pointer in one of its nodes is a reference. May be NULL. */
    enum bp_edge_strength (*hold)(struct bp_graph *graph, const struct bp_edge *edge);
    /* 0 if that is unknown. May be NULL, and needs `hold`. */
    size_t (*references)(struct bp_graph *graph, const struct bp_node *node);
    /* For a pointer to one of its nodes: the function of the closure that it is part of, or 0. May
     * be NULL. */
    uintptr_t (*closure_of)(struct bp_graph *graph, const struct bp_edge *edge);
    /* The node that this one keeps alive through a disguised pointer, or NULL. May be NULL. */
    struct bp_node *(*hidden_target)(struct bp_graph *graph, const struct bp_node *node);
    /* `offset` is that of the pointer to the next step. */
    void (*describe)(struct bp_graph *graph, const struct bp_node *node, size_t offset,
                     struct bp_step_description *step);
};

extern BP_HIDDEN const struct bp_language *const bp_languages[]; /* ends with NULL */

BP_INLINE const struct bp_language *bp_language_of(const struct bp_node *node)
{
    return node->language ? bp_languages[node->language - 1] : NULL;
}

/* Whether it would be reported: a block, a cell, or an object of the program's own classes. */
BP_INLINE bool bp_node_can_be_lost(const struct bp_node *node)
{
    return bp_node_is_object(node) || (node->language && !(node->traits & BP_IS_LIBRARYS));
}

BP_INLINE uintptr_t bp_closure_of(struct bp_graph *graph, const struct bp_edge *edge)
{
    const struct bp_language *language = bp_language_of(bp_node(graph, edge->to));
    return language && language->closure_of ? language->closure_of(graph, edge) : 0;
}

unsigned bp_language_number(const struct bp_language *language); /* for a node */

/* Offers each chunk of an indexed graph to the languages. */
void bp_languages_adopt(struct bp_graph *graph);

/* What that language's read_type gives for the word, or NULL. */
const void *bp_type_at(struct bp_graph *graph, const struct bp_language *language, uintptr_t word);

/* What read_type gave for the node's first word, or NULL. */
const void *bp_type_of(struct bp_graph *graph, const struct bp_node *node);
