/* preload/leaks/dispatch.h: sees through the stale pointers that libdispatch keeps.
 * It caches each used continuation, still pointing at the block that it ran and released, and its
 * idle workers' stacks hold the same. Those would hide a needless Block_copy before dispatch_async.
 * The ledger says whether libdispatch still has a reference. */
#pragma once
#include "preload/leaks/graph.h"
#include "preload/stacks/walk.h"

void bp_dispatch_find(void);

/* Whether the pointer at `place`, in memory that is readable from `start`, belongs to a
 * continuation that has given its reference back. */
bool bp_dispatch_is_spent(uintptr_t start, uintptr_t place, const struct bp_node *target);

/* Whether the thread at `position` is a worker with none of the program's code on its stack. */
bool bp_dispatch_is_idle_worker(const struct bp_position *position,
                                const struct bp_stack_bounds *stack);
bool bp_dispatch_has_let_go(const struct bp_node *target);
