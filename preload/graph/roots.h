/* preload/graph/roots.h: the memory from which live data is traced.
 * Everything is a root unless it is known not to be, so ignorance errs towards reachable. */
#pragma once
#include "preload/graph/graph.h"

/* For an allocator's memory, and the dead parts of stacks. */
void bp_roots_exclude(struct bp_graph *graph, struct bp_range range);

/* Visits the roots, at most a page at a time. What `visit` excludes applies from the next call. */
typedef void bp_root_visitor(struct bp_part part, const struct bp_region *region, void *argument);
void bp_roots_each(struct bp_graph *graph, bp_root_visitor *visit, void *argument);
