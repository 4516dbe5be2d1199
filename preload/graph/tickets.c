#include "preload/graph/tickets.h"
#include "preload/graph/language.h"
#include "preload/graph/records.h"

enum { LONGEST_WAY = 8 };

/* Leaves in `steps` the way from what the closure captures to the ticket, and then the closure's
 * holder. Returns the closure's function, or 0. */
static uintptr_t find_handler(struct bp_graph *graph, const struct bp_marks *marks, uint32_t ticket,
                              struct bp_array *steps)
{
    bool has_owner = false;
    steps->count = 0;
    BP_ARRAY_ADD(*steps, graph->failed, (struct bp_way_step){.node = ticket});
    for (uint32_t node = ticket, from;
         (from = marks->trails[node].from) != BP_NO_NODE && steps->count < LONGEST_WAY;
         node = from) {
        struct bp_edge edge = bp_edge_between(graph, from, node);
        struct bp_way_step step = {from, bp_edge_offset(graph, &edge)};
        uintptr_t closure = has_owner && edge.to == node ? bp_closure_of(graph, &edge) : 0;
        if (closure && bp_image_is_in(graph->image, BP_MODULE_PROGRAM, closure)) {
            bp_way_turn_round(steps);
            return BP_ARRAY_ADD(*steps, graph->failed, step) ? closure : 0;
        }
        has_owner |= bp_node_can_be_lost(bp_node(graph, from));
        if (graph->failed || !BP_ARRAY_ADD(*steps, graph->failed, step))
            break;
    }
    return 0;
}

/* Work that merely waits in a queue is no handler. */
static bool lies_in_a_table(const struct bp_graph *graph, const struct bp_marks *marks,
                            uint32_t node)
{
    for (int depth = 0; node != BP_NO_NODE && depth < 4 * LONGEST_WAY;
         depth++, node = marks->trails[node].from)
        if (bp_node(graph, node)->traits & BP_IS_TABLE)
            return true;
    return false;
}

/* Returns the bytes of all that was first reached through the node. */
static uint64_t take_with_all_it_leads_to(struct bp_graph *graph, const struct bp_marks *marks,
                                          uint32_t first, struct bp_array *pending)
{
    uint64_t bytes = 0;
    BP_ARRAY_ADD(*pending, graph->failed, first);
    while (pending->count) {
        uint32_t index = ((const uint32_t *)pending->items)[--pending->count];
        struct bp_node *node = bp_node(graph, index);
        if (node->reach != BP_REACHED_BY_LIBRARY || bp_node_is_object(node))
            continue;
        node->reach = BP_REACHED_BY_NONE;
        bytes += node->size;
        for (struct bp_edge edge = bp_edges(graph, index); bp_next_edge(graph, &edge);)
            if (marks->trails[edge.to].from == index)
                BP_ARRAY_ADD(*pending, graph->failed, edge.to);
    }
    return bytes;
}

void bp_record_tickets(struct bp_graph *graph, const struct bp_marks *marks, uint32_t verdict)
{
    struct bp_array steps = {0}, pending = {0};
    struct bp_map by_closure = {0};
    for (uint32_t index = 0; graph->has_closures && index < graph->nodes.count && !graph->failed;
         index++) {
        const struct bp_node *node = bp_node(graph, index);
        uintptr_t closure = node->traits & BP_IS_TICKET && node->reach == BP_REACHED_BY_LIBRARY &&
                                    lies_in_a_table(graph, marks, index)
                                ? find_handler(graph, marks, index, &steps)
                                : 0;
        if (!closure)
            continue;
        bp_ref ref = (bp_ref)bp_map_get(&by_closure, closure);
        if (!ref) {
            ref = BP_ADD_RECORD(
                graph, BP_RECORD_HOLDING,
                ((struct bp_leak_record){.verdict = verdict, .fate = BP_FATE_ABANDONED}));
            bp_add_way(graph, BP_RECORD_STEP, 0, &steps);
            bp_map_put(&by_closure, closure, ref);
        }
        uint64_t bytes = take_with_all_it_leads_to(
            graph, marks, ((const struct bp_way_step *)steps.items)->node, &pending);
        struct bp_leak_record *record = bp_find_record(graph, ref, BP_RECORD_HOLDING);
        if (record) {
            record->roots++;
            record->retained_bytes += bytes;
        }
    }
    bp_array_free(&steps);
    bp_array_free(&pending);
    bp_map_free(&by_closure);
}
