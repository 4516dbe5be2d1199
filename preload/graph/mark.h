/* preload/graph/mark.h: marks every node that the program can still reach, and remembers how. */
#pragma once
#include "preload/graph/graph.h"

/* A word from which a node was first reached. */
struct bp_root {
    uintptr_t address;      /* of the word, if it is in memory */
    uintptr_t last_address; /* of those just above it that point there too, and count as one */
    uintptr_t word;
    uint32_t node;
    enum bp_step_kind kind;
};

/* How a node was first reached. Global variables are followed before all else, each breadth first,
 * and blocks' captures last, so the way back is a shortest one of the most telling kind. */
struct bp_trail {
    uint32_t from; /* BP_NO_NODE if that was straight from the root */
    uint32_t root;
    bp_ref keeper; /* the site whose blocks alone keep it alive, or 0 */
};

struct bp_marks {
    struct bp_trail *trails; /* by node */
    struct bp_root *roots;
    uint32_t root_count;
};

struct bp_marks bp_mark_reachable(struct bp_graph *graph);

/* Only from the program's global variables. */
struct bp_marks bp_mark_from_globals(struct bp_graph *graph);

void bp_marks_free(struct bp_marks *marks);
