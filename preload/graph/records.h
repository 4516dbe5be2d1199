/* preload/graph/records.h: how a scan adds to the state. A record that does not fit fails it. */
#pragma once
#include "preload/graph/graph.h"

bp_ref bp_add_record(struct bp_graph *graph, enum bp_record_type type, const void *contents,
                     size_t size, const char *text);
#define BP_ADD_RECORD(graph, type, record)                                                         \
    bp_add_record(graph, type, &(record), sizeof(record), NULL)

/* NULL unless it is of that type. */
BP_INLINE void *bp_find_record(const struct bp_graph *graph, bp_ref ref, enum bp_record_type type)
{
    return graph->records->find(graph->records, ref, type);
}

/* For code, or a module's data. */
bp_ref bp_add_frame(struct bp_graph *graph, uintptr_t address);

/* The node, and the pointer at `offset` in it. */
struct bp_way_step {
    uint32_t node;
    size_t offset;
};

/* For an array of those that was filled last step first. */
void bp_way_turn_round(struct bp_array *steps);

/* Adds a record of type `list` for each step. A run of like nodes, as in a linked list, is one.
 * `word` is the pointer to the first, or 0. */
void bp_add_way(struct bp_graph *graph, enum bp_record_type list, uintptr_t word,
                const struct bp_array *steps);

/* Each thread's stack, for telling which functions are still running. */
void bp_add_thread_stacks(struct bp_graph *graph, uint32_t verdict);
