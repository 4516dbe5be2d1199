/* preload/graph/objects.h: tells heap blocks and cells from other memory, and where each is from.
 * The preload's notes say so where there are any. Otherwise an object shows what it is by its own
 * header, whichever runtime made it, and its site is only its literal. */
#pragma once
#include "preload/graph/graph.h"

/* For a slot of one of our pools, which may be free. */
void bp_add_if_object(struct bp_graph *graph, uintptr_t slot, size_t slot_size, bool has_note);

/* Among the malloc chunks, once those in caches have been dropped. */
void bp_recognise_objects(struct bp_graph *graph);

/* 0 for an object that this process is not to answer for, such as one from before a fork. */
bp_ref bp_object_site(struct bp_graph *graph, const struct bp_node *object);

/* Call once, to give the sites that have no notes their counts. */
void bp_count_unnoted_objects(struct bp_graph *graph);

/* 0 for one that is being destroyed. */
size_t bp_object_references(const struct bp_graph *graph, const struct bp_node *object);

/* In order of first appearance; a site may come more than once, or be 0 for the rest. Returns
 * false if the object has no ledger. */
bool bp_object_ledger(struct bp_graph *graph, const struct bp_node *object,
                      void (*visit)(bp_ref site, uint64_t count, void *), void *argument);

/* Under the preload, a block's `invoke` is a stub's, and so may a closure's function be. */
uintptr_t bp_function_through_stub(struct bp_graph *graph, uintptr_t invoke);
