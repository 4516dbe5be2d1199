#include "preload/leaks/ownership.h"

/* Tarjan's search for strongly connected components, with its recursion in an array. */
struct search {
    struct bp_lost *lost;
    struct visit {
        uint32_t node, lowest;
        size_t offset;
    } * path;
    uint32_t *numbers; /* in order of first visit, from 1 */
    /* Nodes without a component fill this from the start. Finished ones move to its end, which
     * leaves every component before those that it points at. */
    uint32_t *order;
    uint32_t depth, visited, open, first_finished, components;
};

static bool is_lost(uint32_t index)
{
    return !bp_node(index)->is_reached && bp_node(index)->kind != BP_NODE_FREED;
}

static void enter(struct search *search, uint32_t node)
{
    search->numbers[node] = ++search->visited;
    search->order[search->open++] = node;
    search->path[search->depth++] = (struct visit){node, search->visited, 0};
}

static void close_component(struct search *search, uint32_t first)
{
    search->components++;
    for (uint32_t node = BP_NO_NODE; node != first;) {
        node = search->order[--search->open];
        search->order[--search->first_finished] = node;
        search->lost[node].component = search->components;
        search->lost[node].root = BP_NO_NODE;
    }
}

static void explore(struct search *search, uint32_t start)
{
    enter(search, start);
    while (search->depth) {
        struct visit *visit = &search->path[search->depth - 1];
        uint32_t to = bp_graph_next_edge(bp_node(visit->node), &visit->offset);
        if (to == BP_NO_NODE) {
            search->depth--;
            if (visit->lowest == search->numbers[visit->node])
                close_component(search, visit->node);
            else if (visit->lowest < visit[-1].lowest)
                visit[-1].lowest = visit->lowest;
        } else if (is_lost(to) && !search->numbers[to]) {
            enter(search, to);
        } else if (is_lost(to) && !search->lost[to].component &&
                   search->numbers[to] < visit->lowest) {
            visit->lowest = search->numbers[to];
        }
    }
}

/* A pointer that a block has into itself, such as a short string's, holds nothing. */
static struct bp_lost settle(const struct bp_lost *lost, const uint32_t *members, size_t count)
{
    struct bp_lost shared = {.component = lost[*members].component, .root = BP_NO_NODE};
    for (const uint32_t *member = members; member < members + count; member++) {
        if (count > 1 && bp_node(*member)->kind == BP_NODE_BLOCK)
            return (struct bp_lost){shared.component, *member, false, true};
        if (lost[*member].root != BP_NO_NODE && !shared.is_held)
            shared = lost[*member];
    }
    shared.root = shared.root == BP_NO_NODE ? *members : shared.root;
    return shared;
}

static void hand_down(struct bp_lost *lost, uint32_t from, bool holds)
{
    size_t offset = 0;
    for (uint32_t to; (to = bp_graph_next_edge(bp_node(from), &offset)) != BP_NO_NODE;) {
        if (is_lost(to) && lost[to].component != lost[from].component &&
            (lost[to].root == BP_NO_NODE || (holds && !lost[to].is_held))) {
            lost[to].root = lost[from].root;
            lost[to].is_held = holds;
        }
    }
}

static void assign_roots(const struct search *search)
{
    const uint32_t *end = search->order + bp_graph.nodes.count;
    for (const uint32_t *members = search->order + search->first_finished, *next; members < end;
         members = next) {
        for (next = members;
             next < end && search->lost[*next].component == search->lost[*members].component;)
            next++;
        struct bp_lost shared = settle(search->lost, members, (size_t)(next - members));
        for (const uint32_t *member = members; member < next; member++) {
            search->lost[*member] = shared;
            hand_down(search->lost, *member,
                      shared.is_held || shared.is_in_cycle || bp_node_is_object(bp_node(*member)));
        }
    }
}

struct bp_lost *bp_find_owners(void)
{
    size_t count = bp_graph.nodes.count;
    struct search search = {.lost = bp_memory_map(count * sizeof *search.lost),
                            .path = bp_memory_map(count * sizeof *search.path),
                            .numbers = bp_memory_map(count * sizeof *search.numbers),
                            .order = bp_memory_map(count * sizeof *search.order),
                            .first_finished = (uint32_t)count};
    bool has_memory = search.lost && search.path && search.numbers && search.order;
    for (uint32_t node = 0; has_memory && node < count; node++)
        if (is_lost(node) && !search.numbers[node])
            explore(&search, node);
    if (has_memory)
        assign_roots(&search);
    else
        bp_memory_unmap(search.lost);
    bp_memory_unmap(search.path);
    bp_memory_unmap(search.numbers);
    bp_memory_unmap(search.order);
    return has_memory ? search.lost : NULL;
}

/* A node that the breadth-first search has met, and the pointer that led to it. */
struct arrival {
    uint32_t node, from; /* `from` is an earlier arrival */
    size_t offset;
};

static bool search_back_to_start(const struct bp_lost *lost, struct bp_array *arrivals,
                                 struct bp_map *met)
{
    uint32_t start = ((const struct arrival *)arrivals->items)->node;
    for (uint32_t from = 0; from < arrivals->count; from++) {
        uint32_t node = ((const struct arrival *)arrivals->items)[from].node;
        size_t offset = 0;
        for (uint32_t to; (to = bp_graph_next_edge(bp_node(node), &offset)) != BP_NO_NODE;) {
            if (to == node || lost[to].component != lost[start].component ||
                bp_map_get(met, to + 1))
                continue;
            struct arrival *arrival = bp_array_add(arrivals, sizeof *arrival);
            if (!arrival || !bp_map_put(met, to + 1, true))
                return false;
            *arrival = (struct arrival){to, from, offset - sizeof(uintptr_t)};
            if (to == start)
                return true;
        }
    }
    return false;
}

bool bp_find_cycle(const struct bp_lost *lost, uint32_t start, struct bp_array *steps)
{
    struct bp_array arrivals = {0};
    struct bp_map met = {0};
    struct arrival *first = bp_array_add(&arrivals, sizeof *first);
    if (first)
        first->node = start;
    bool found = first && search_back_to_start(lost, &arrivals, &met);
    const struct arrival *all = arrivals.items;
    for (size_t at = arrivals.count - 1; found && at; at = all[at].from) {
        struct bp_cycle_edge *step = bp_array_add(steps, sizeof *step);
        if ((found = step != NULL))
            *step = (struct bp_cycle_edge){all[all[at].from].node, all[at].offset};
    }
    bp_array_free(&arrivals);
    bp_map_free(&met);
    return found;
}
