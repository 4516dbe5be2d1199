/* preload/graph/objc_tables.h: the pointers in an Objective-C runtime's own tables that keep
 * nothing alive: weak references, and what autorelease pools have let go of. The tables have no
 * symbols, so they are found by their shape. One that is not found counts as plain memory. */
#pragma once
#include "preload/graph/graph.h"

void bp_objc_read_tables(struct bp_graph *graph, const struct bp_image_module *runtime);
