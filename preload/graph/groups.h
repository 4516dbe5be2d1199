/* preload/graph/groups.h: records the objects that the program cannot reach, summed over all roots
 * of one shape. */
#pragma once
#include "preload/graph/graph.h"

/* For BP_REACHED_BY_NONE these are the leaks. For BP_REACHED_BY_LIBRARY they are the cycles that
 * hold a handle's owner, and their nodes then count as reached by none. */
void bp_record_groups(struct bp_graph *graph, enum bp_reach reach, uint32_t verdict);
