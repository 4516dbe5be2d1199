#include "preload/graph/groups.h"
#include "preload/graph/language.h"
#include "preload/graph/objects.h"
#include "preload/graph/ownership.h"
#include "preload/graph/records.h"

/* A leak, one of its members, or a line of a member's ledger: a tree in order of first appearance.
 */
struct entry {
    bp_ref site;
    enum bp_role role;
    uint64_t count, references, retained_bytes;
    const struct shape *shape; /* of a leak: that of its first root */
    struct entry *first_child, *last_child, *next;
};

/* A root's shape comes from its first object, by an order that does not depend on addresses. */
struct shape {
    uint64_t key;
    uint64_t retained_bytes;
    uint32_t example;
    uint64_t closure_key; /* 0 unless it is a cycle through a closure */
    struct bp_way_step closure;
    uint32_t captured, handle;
    bool has_handle, is_counted;
};

struct grouping {
    struct bp_graph *graph;
    struct bp_ownership *owners;
    struct shape *shapes; /* by root */
    struct bp_arena memory;
    struct bp_map entries;
    struct entry leaks, spare, *member;
    struct bp_array steps;
};

static struct entry *child_of(struct grouping *grouping, struct entry *parent, uint64_t key)
{
    key = bp_mix((uintptr_t)parent, key);
    struct entry *child = bp_map_pointer(&grouping->entries, key);
    if (child)
        return child;
    child = bp_arena_take(&grouping->memory, sizeof *child);
    if (!child || !bp_map_put(&grouping->entries, key, (uintptr_t)child)) {
        grouping->graph->failed = true;
        return &grouping->spare;
    }
    *(parent->last_child ? &parent->last_child->next : &parent->first_child) = child;
    return parent->last_child = child;
}

static enum bp_role role_of(const struct bp_ownership *owner)
{
    return owner->is_in_cycle ? BP_ROLE_CYCLE : owner->is_held ? BP_ROLE_INDIRECT : BP_ROLE_DIRECT;
}

/* Which sites a ledger has matters; how often each ran does not. */
static void hash_site(bp_ref site, uint64_t count, void *sites)
{
    (void)count;
    *(uint64_t *)sites |= UINT64_C(1) << bp_mix(site, 1) % 64 | UINT64_C(1) << bp_mix(site, 2) % 64;
}

/* The program's own closures come before a library's thunks. */
static void offer_closures(struct grouping *grouping, uint32_t index, struct shape *shape)
{
    struct bp_graph *graph = grouping->graph;
    for (struct bp_edge edge = bp_edges(graph, index); bp_next_edge(graph, &edge);) {
        const struct bp_node *captured = bp_node(graph, edge.to);
        uintptr_t function =
            grouping->owners[edge.to].component == grouping->owners[index].component &&
                    !bp_is_table_entry(bp_node(graph, index), captured)
                ? bp_closure_of(graph, &edge)
                : 0;
        uint64_t key = bp_mix(function, bp_node_word(graph, captured, 0)) >> 2 | 1 |
                       (uint64_t)bp_image_is_in(graph->image, BP_MODULE_PROGRAM, function) << 63 |
                       (uint64_t)bp_node_can_be_lost(captured) << 62;
        if (function && key > shape->closure_key) {
            shape->closure_key = key;
            shape->closure = (struct bp_way_step){index, bp_edge_offset(graph, &edge)};
            shape->captured = edge.to;
        }
    }
}

/* Leaves it in `steps`, starting just after the closure, or at the block. */
static bool find_cycle(struct grouping *grouping, const struct shape *shape)
{
    struct bp_graph *graph = grouping->graph;
    if (!shape->closure_key)
        return bp_find_way(graph, grouping->owners, shape->example, shape->example,
                           &grouping->steps);
    grouping->steps.count = 0;
    return (shape->captured == shape->closure.node ||
            bp_find_way(graph, grouping->owners, shape->captured, shape->closure.node,
                        &grouping->steps)) &&
           BP_ARRAY_ADD(grouping->steps, graph->failed, shape->closure);
}

static void add_to_shape(struct grouping *grouping, uint32_t index)
{
    const struct bp_ownership *owner = &grouping->owners[index];
    const struct bp_node *node = bp_node(grouping->graph, index);
    struct shape *shape = &grouping->shapes[owner->root];
    /* XCTest, for one, never frees a suite, and so whatever its tests have in their properties. */
    if (grouping->owners[owner->root].is_librarys_loop)
        return;
    shape->retained_bytes += node->size;
    if (owner->is_in_cycle && node->traits & BP_IS_HANDLE) {
        shape->has_handle = true;
        shape->handle = index;
    }
    if (owner->is_in_cycle && grouping->graph->has_closures)
        offer_closures(grouping, index, shape);
    if (!bp_node_is_object(node) || owner->is_held ||
        (grouping->owners[owner->root].is_in_cycle && node->kind != BP_NODE_BLOCK))
        return;
    uint64_t root_kind = (uint64_t)bp_node(grouping->graph, owner->root)->kind << 1, ledger = 0;
    bp_object_ledger(grouping->graph, node, hash_site, &ledger);
    uint64_t key = (uint64_t)bp_object_site(grouping->graph, node) << 32 |
                   (uint32_t)bp_mix(root_kind | owner->is_in_cycle, ledger);
    if (!shape->key || key < shape->key) {
        shape->key = key;
        shape->example = index;
    }
}

/* A handler that holds only its own handle is how one cancels itself. An owner is an object of the
 * program's that lies between the two. */
static bool holds_owner(struct grouping *grouping, const struct shape *shape)
{
    bool has_owner = false;
    if (!bp_find_way(grouping->graph, grouping->owners,
                     shape->closure_key ? shape->captured : shape->example, shape->handle,
                     &grouping->steps))
        return false;
    BP_EACH (const struct bp_way_step, step, grouping->steps) {
        const struct bp_node *node = bp_node(grouping->graph, step->node);
        if (node->traits & BP_IS_HANDLE)
            return has_owner && !(node->traits & BP_IS_PASSING);
        has_owner |= node->kind == BP_NODE_CHUNK && !(node->traits & BP_IS_LIBRARYS);
        struct bp_edge edge = bp_edge_at(grouping->graph, step->node, step->offset);
        const struct bp_language *language = bp_language_of(node);
        /* An owner says that it holds the handle; a word in its padding may be an old one. */
        if (has_owner && language && language->hold &&
            language->hold(grouping->graph, &edge) != BP_HOLDS)
            return false;
    }
    return has_owner && !(bp_node(grouping->graph, shape->handle)->traits & BP_IS_PASSING);
}

static void forget_unless_abandoned(struct grouping *grouping, uint32_t index)
{
    struct shape *shape = &grouping->shapes[index];
    if ((shape->key || shape->closure_key) && !(shape->has_handle && holds_owner(grouping, shape)))
        shape->key = shape->closure_key = 0;
}

static void add_line(bp_ref site, uint64_t count, void *argument)
{
    struct grouping *grouping = argument;
    struct entry *line = child_of(grouping, grouping->member, site);
    line->site = site;
    line->count += count;
}

static void add_to_leak(struct grouping *grouping, uint32_t index)
{
    const struct bp_ownership *owner = &grouping->owners[index];
    struct bp_node *node = bp_node(grouping->graph, index);
    struct shape *shape = &grouping->shapes[owner->root];
    if (!shape->key && !shape->closure_key)
        return;
    node->reach = BP_REACHED_BY_NONE;
    bp_ref site = bp_node_is_object(node) ? bp_object_site(grouping->graph, node) : 0;
    if (!site && (shape->is_counted || !shape->closure_key))
        return;
    struct entry *leak =
        child_of(grouping, &grouping->leaks, bp_mix(shape->key, shape->closure_key));
    if (!leak->count)
        leak->shape = shape;
    leak->count += !shape->is_counted;
    leak->retained_bytes += shape->is_counted ? 0 : shape->retained_bytes;
    shape->is_counted = true;
    if (!site)
        return;
    struct entry *member = child_of(grouping, leak, (uint64_t)site << 8 | role_of(owner));
    member->site = site;
    member->role = role_of(owner);
    member->count++;
    member->references += bp_object_references(grouping->graph, node);
    grouping->member = member;
    bp_object_ledger(grouping->graph, node, add_line, grouping);
}

static void each_node(struct grouping *grouping, void (*visit)(struct grouping *, uint32_t))
{
    for (uint32_t index = 0; index < grouping->graph->nodes.count && !grouping->graph->failed;
         index++)
        if (grouping->owners[index].component)
            visit(grouping, index);
}

static void record_member(struct bp_graph *graph, const struct entry *member)
{
    struct bp_member_record record = {.site = member->site,
                                      .role = member->role,
                                      .count = member->count,
                                      .references = member->references};
    BP_ADD_RECORD(graph, BP_RECORD_MEMBER, record);
    for (const struct entry *line = member->first_child; line; line = line->next)
        BP_ADD_RECORD(graph, BP_RECORD_LEDGER,
                      ((struct bp_ledger_record){.site = line->site, .count = line->count}));
}

static void record_leak(struct grouping *grouping, const struct entry *leak,
                        struct bp_leak_record record)
{
    struct bp_graph *graph = grouping->graph;
    const struct shape *shape = leak->shape;
    uint32_t start = (uint32_t)(shape - grouping->shapes);
    const struct bp_node *root = bp_node(graph, start);
    bool is_cycle = grouping->owners[start].is_in_cycle;
    if (is_cycle ? !find_cycle(grouping, shape)
                 : start == shape->example || !bp_find_way(graph, grouping->owners, start,
                                                           shape->example, &grouping->steps))
        grouping->steps.count = 0;
    if (!leak->first_child && !grouping->steps.count)
        return;
    record.roots = leak->count;
    record.holder_bytes = root->kind == BP_NODE_CHUNK && !shape->closure_key ? root->size : 0;
    record.retained_bytes = leak->retained_bytes;
    BP_ADD_RECORD(graph, record.fate ? BP_RECORD_HOLDING : BP_RECORD_LEAK, record);
    for (const struct entry *member = leak->first_child; member; member = member->next)
        record_member(graph, member);
    bp_add_way(graph, is_cycle ? BP_RECORD_STEP : BP_RECORD_PATH_STEP, 0, &grouping->steps);
}

static bool is_worth_a_search(const struct bp_graph *graph, enum bp_reach reach)
{
    BP_EACH (const struct bp_node, node, graph->nodes)
        if (node->reach == reach &&
            (reach == BP_REACHED_BY_NONE ? bp_node_can_be_lost(node) : node->traits & BP_IS_HANDLE))
            return true;
    return false;
}

void bp_record_groups(struct bp_graph *graph, enum bp_reach reach, uint32_t verdict)
{
    if (!is_worth_a_search(graph, reach))
        return;
    struct grouping grouping = {.graph = graph,
                                .owners = bp_find_owners(graph, reach),
                                .shapes = bp_graph_sparse_table(graph, sizeof(struct shape))};
    struct bp_leak_record record = {
        .verdict = verdict, .fate = reach == BP_REACHED_BY_NONE ? BP_FATE_LOST : BP_FATE_ABANDONED};
    each_node(&grouping, add_to_shape);
    if (record.fate == BP_FATE_ABANDONED)
        each_node(&grouping, forget_unless_abandoned);
    each_node(&grouping, add_to_leak);
    for (const struct entry *leak = grouping.leaks.first_child; leak && !graph->failed;
         leak = leak->next)
        record_leak(&grouping, leak, record);
    if (grouping.leaks.first_child && record.fate == BP_FATE_LOST)
        bp_add_thread_stacks(graph, verdict);
    bp_memory_unmap(grouping.owners);
    bp_memory_unmap(grouping.shapes);
    bp_array_free(&grouping.steps);
    bp_arena_free(&grouping.memory);
    bp_map_free(&grouping.entries);
}
