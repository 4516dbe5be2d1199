/* preload/leaks/ownership.h: finds the cycles among the lost nodes, and the root that keeps each
 * lost node alive. A root is a cycle with a block in it, or what no other lost node points at. */
#pragma once
#include "preload/leaks/graph.h"

struct bp_lost {
    uint32_t
        component; /* the same for nodes that reach each other; 0 for a node that is not lost */
    uint32_t root; /* one node of that root */
    bool is_held;  /* a lost block or cell of another component leads to it */
    bool is_in_cycle;
};

/* One entry for each node, to be freed with bp_memory_unmap. NULL without memory. */
struct bp_lost *bp_find_owners(void);

struct bp_cycle_edge {
    uint32_t node;
    size_t offset;
};

/* Fills `steps` with a shortest way from `start` back to itself, last step first. False without
 * memory. */
bool bp_find_cycle(const struct bp_lost *lost, uint32_t start, struct bp_array *steps);
