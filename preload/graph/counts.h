/* preload/graph/counts.h: a second opinion from reference counts. Objects whose counts are all
 * explained by their pointers to one another are lost, whatever stale words point at them. */
#pragma once
#include "preload/graph/graph.h"

/* Sets `is_explained` on those nodes. Does nothing unless a language counts references. */
void bp_explain_counts(struct bp_graph *graph);
