/* preload/graph/counts.h: a second opinion from reference counts. When other objects' references
 * explain all of an object's count, any further pointer to it is stale, or borrowed from them. */
#pragma once
#include "preload/graph/graph.h"

/* Sets `is_explained` on those nodes. Does nothing unless a language counts references. */
void bp_explain_counts(struct bp_graph *graph);

/* It is one of those further pointers. */
bool bp_is_uncounted_edge(struct bp_graph *graph, const struct bp_edge *edge);
