/* preload/graph/ownership.h: finds the cycles among the nodes that the program does not reach, and
 * the root that keeps each of them alive. A root is a cycle with a block or a closure in it, or
 * what no other such node points at. */
#pragma once
#include "preload/graph/graph.h"

struct bp_ownership {
    uint32_t component; /* the same for nodes that reach each other; 0 for a node left out */
    uint32_t root;      /* one node of that root */
    bool is_held;       /* a block or cell of another component leads to it */
    bool is_in_cycle;
    bool is_librarys_loop; /* its component is a cycle of Swift objects, none of them the program's
                            */
};

/* Looks at the nodes with this `reach`. Returns a table as from bp_graph_table. */
struct bp_ownership *bp_find_owners(struct bp_graph *graph, enum bp_reach reach);

/* Fills `steps` with the struct bp_way_step of a shortest way from `from` to `to`, first step
 * first, and without `to`. It stays among the nodes of their root, or of their cycle if the two are
 * in one. False if there is none. */
bool bp_find_way(struct bp_graph *graph, const struct bp_ownership *owners, uint32_t from,
                 uint32_t to, struct bp_array *steps);
