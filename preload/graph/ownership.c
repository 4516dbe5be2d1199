#include "preload/graph/ownership.h"
#include "preload/graph/counts.h"
#include "preload/graph/language.h"
#include "preload/graph/records.h"

/* Tarjan's search for strongly connected components, with its recursion in an array. */
struct search {
    struct bp_graph *graph;
    enum bp_reach reach;
    struct bp_ownership *owners;
    struct visit {
        struct bp_edge edge;
        uint32_t lowest;
    } * path;
    uint32_t *numbers; /* in order of first visit, from 1 */
    /* Nodes without a component fill this from the start. Finished ones move to its end, which
     * leaves every component before those that it points at. */
    uint32_t *order;
    uint32_t depth, visited, open, first_finished, components;
};

static bool is_included(const struct search *search, uint32_t index)
{
    const struct bp_node *node = bp_node(search->graph, index);
    return node->reach == search->reach && node->kind != BP_NODE_FREED;
}

static bool may_own(struct bp_graph *graph, const struct bp_edge *edge)
{
    return !bp_is_table_entry(bp_node(graph, edge->from), bp_node(graph, edge->to)) &&
           !bp_is_uncounted_edge(graph, edge);
}

static bool next_edge(const struct search *search, struct bp_edge *edge)
{
    while (bp_next_edge(search->graph, edge))
        if (is_included(search, edge->to) && may_own(search->graph, edge))
            return true;
    return false;
}

static void enter(struct search *search, uint32_t node)
{
    search->numbers[node] = ++search->visited;
    search->order[search->open++] = node;
    search->path[search->depth++] = (struct visit){bp_edges(search->graph, node), search->visited};
}

static void close_component(struct search *search, uint32_t first)
{
    search->components++;
    for (uint32_t node = BP_NO_NODE; node != first;) {
        node = search->order[--search->open];
        search->order[--search->first_finished] = node;
        search->owners[node].component = search->components;
        search->owners[node].root = BP_NO_NODE;
    }
}

static void explore(struct search *search, uint32_t start)
{
    enter(search, start);
    while (search->depth) {
        struct visit *visit = &search->path[search->depth - 1];
        if (!next_edge(search, &visit->edge)) {
            search->depth--;
            if (visit->lowest == search->numbers[visit->edge.from])
                close_component(search, visit->edge.from);
            else if (visit->lowest < visit[-1].lowest)
                visit[-1].lowest = visit->lowest;
        } else if (!search->numbers[visit->edge.to]) {
            enter(search, visit->edge.to);
        } else if (!search->owners[visit->edge.to].component &&
                   search->numbers[visit->edge.to] < visit->lowest) {
            visit->lowest = search->numbers[visit->edge.to];
        }
    }
}

static bool has_closure_within(const struct search *search, uint32_t member)
{
    for (struct bp_edge edge = bp_edges(search->graph, member);
         search->graph->has_closures && next_edge(search, &edge);)
        if (search->owners[edge.to].component == search->owners[member].component &&
            bp_closure_of(search->graph, &edge))
            return true;
    return false;
}

static bool is_librarys_loop(const struct search *search, const uint32_t *members, size_t count)
{
    for (const uint32_t *member = members; member < members + count; member++) {
        const struct bp_node *node = bp_node(search->graph, *member);
        if (!(node->traits & BP_IS_LIBRARYS) || !node->language ||
            !bp_language_of(node)->closure_of)
            return false;
    }
    return count > 1;
}

/* A pointer that a block has into itself, such as a short string's, holds nothing. */
static struct bp_ownership settle(const struct search *search, const uint32_t *members,
                                  size_t count)
{
    const struct bp_ownership *owners = search->owners;
    struct bp_ownership shared = {.component = owners[*members].component, .root = BP_NO_NODE};
    for (const uint32_t *member = members; member < members + count; member++) {
        if ((count > 1 && bp_node(search->graph, *member)->kind == BP_NODE_BLOCK) ||
            has_closure_within(search, *member))
            return (struct bp_ownership){shared.component, *member, .is_in_cycle = true};
        if (owners[*member].root != BP_NO_NODE && !shared.is_held)
            shared = owners[*member];
    }
    for (size_t i = count; shared.root == BP_NO_NODE && i--;)
        if (!i || bp_node(search->graph, members[i])->language)
            shared.root = members[i];
    shared.is_librarys_loop = is_librarys_loop(search, members, count);
    return shared;
}

static void hand_down(const struct search *search, uint32_t from, bool holds)
{
    for (struct bp_edge edge = bp_edges(search->graph, from); next_edge(search, &edge);) {
        struct bp_ownership *to = &search->owners[edge.to];
        if (to->component != search->owners[from].component &&
            (to->root == BP_NO_NODE || (holds && !to->is_held))) {
            to->root = search->owners[from].root;
            to->is_held = holds;
        }
    }
}

static void assign_roots(const struct search *search)
{
    const uint32_t *end = search->order + search->graph->nodes.count;
    for (const uint32_t *members = search->order + search->first_finished, *next; members < end;
         members = next) {
        for (next = members;
             next < end && search->owners[*next].component == search->owners[*members].component;)
            next++;
        struct bp_ownership shared = settle(search, members, (size_t)(next - members));
        for (const uint32_t *member = members; member < next; member++) {
            search->owners[*member] = shared;
            hand_down(search, *member,
                      shared.is_held || shared.is_in_cycle ||
                          bp_node_is_object(bp_node(search->graph, *member)));
        }
    }
}

struct bp_ownership *bp_find_owners(struct bp_graph *graph, enum bp_reach reach)
{
    struct search search = {.graph = graph,
                            .reach = reach,
                            .owners = bp_graph_sparse_table(graph, sizeof *search.owners),
                            .path = bp_graph_sparse_table(graph, sizeof *search.path),
                            .numbers = bp_graph_sparse_table(graph, sizeof *search.numbers),
                            .order = bp_graph_sparse_table(graph, sizeof *search.order),
                            .first_finished = (uint32_t)graph->nodes.count};
    for (uint32_t node = 0; !graph->failed && node < graph->nodes.count; node++)
        if (is_included(&search, node) && !search.numbers[node])
            explore(&search, node);
    if (!graph->failed)
        assign_roots(&search);
    bp_memory_unmap(search.path);
    bp_memory_unmap(search.numbers);
    bp_memory_unmap(search.order);
    return search.owners;
}

/* A node that the breadth-first search has met, and the pointer that led to it. */
struct arrival {
    uint32_t node, from; /* `from` is an earlier arrival */
    size_t offset;
};

static bool may_pass(const struct bp_ownership *owners, uint32_t node, uint32_t from, uint32_t to)
{
    return owners[from].component == owners[to].component
               ? owners[node].component == owners[to].component
               : owners[node].component && owners[node].root == owners[to].root;
}

static bool search_for(struct bp_graph *graph, const struct bp_ownership *owners, uint32_t to,
                       struct bp_array *arrivals, struct bp_map *met)
{
    uint32_t start = ((const struct arrival *)arrivals->items)->node;
    for (uint32_t from = 0; from < arrivals->count && !graph->failed; from++) {
        uint32_t node = ((const struct arrival *)arrivals->items)[from].node;
        for (struct bp_edge edge = bp_edges(graph, node); bp_next_edge(graph, &edge);) {
            if (edge.to == node || !may_pass(owners, edge.to, start, to) ||
                !may_own(graph, &edge) || bp_map_get(met, edge.to + 1))
                continue;
            graph->failed |= !bp_map_put(met, edge.to + 1, true);
            if (BP_ARRAY_ADD(*arrivals, graph->failed,
                             (struct arrival){edge.to, from, bp_edge_offset(graph, &edge)}) &&
                edge.to == to)
                return true;
        }
    }
    return false;
}

bool bp_find_way(struct bp_graph *graph, const struct bp_ownership *owners, uint32_t from,
                 uint32_t to, struct bp_array *steps)
{
    struct bp_array arrivals = {0};
    struct bp_map met = {0};
    bool found = BP_ARRAY_ADD(arrivals, graph->failed, (struct arrival){.node = from}) &&
                 search_for(graph, owners, to, &arrivals, &met);
    const struct arrival *all = arrivals.items;
    steps->count = 0;
    for (size_t at = arrivals.count - 1; found && at; at = all[at].from)
        BP_ARRAY_ADD(
            *steps, graph->failed,
            (struct bp_way_step){.node = all[all[at].from].node, .offset = all[at].offset});
    bp_way_turn_round(steps);
    bp_array_free(&arrivals);
    bp_map_free(&met);
    return found && !graph->failed;
}
