/* preload/graph/dispatch.h: libdispatch's objects, and the stale pointers that it keeps.
 * Each thread caches its used continuations, which still point at the blocks that they ran, and an
 * idle worker's stack holds the same. Those would hide a needless Block_copy before dispatch_async.
 */
#pragma once
#include "preload/graph/language.h"

extern BP_HIDDEN const struct bp_language bp_dispatch_language;

/* Once the graph is indexed: makes cached continuations count as free. */
void bp_dispatch_drop_caches(struct bp_graph *graph);

/* Whether it is a worker with none of the program's code on its stack. */
bool bp_dispatch_is_worker_alone(const struct bp_image *image,
                                 const struct bp_image_thread *thread);

/* Whether the ledger shows that libdispatch has no reference to this node. */
bool bp_dispatch_has_let_go(struct bp_graph *graph, const struct bp_node *target);
