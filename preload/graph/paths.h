/* preload/graph/paths.h: records the objects that are still reachable: how many there are from each
 * site, the way to them from a root, and how much memory only they keep alive. */
#pragma once
#include "preload/graph/mark.h"

void bp_record_paths(struct bp_graph *graph, const struct bp_marks *marks, uint32_t verdict);
