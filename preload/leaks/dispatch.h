/* preload/leaks/dispatch.h: sees through the stale pointers that libdispatch keeps.
 * Each thread caches its used continuations, which still point at the blocks that they ran, and an
 * idle worker's stack holds the same. Those would hide a needless Block_copy before dispatch_async.
 * Call with the threads stopped. */
#pragma once
#include "preload/leaks/graph.h"
#include "preload/stacks/walk.h"

/* Call first. */
void bp_dispatch_find(void);

/* Once the roots are open and the graph is indexed: makes cached continuations count as free. */
void bp_dispatch_drop_caches(void);

/* Whether the thread at `position` is a worker with none of the program's code on its stack. */
bool bp_dispatch_is_idle_worker(const struct bp_position *position,
                                const struct bp_stack_bounds *stack);

/* Whether the ledger shows that libdispatch has no reference to this node. */
bool bp_dispatch_has_let_go(const struct bp_node *target);
