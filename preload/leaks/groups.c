#include "preload/leaks/groups.h"
#include "preload/objects/ledger.h"

enum { LONGEST_CYCLE = 256 };

/* A leak, one of its members, or a line of a member's ledger: a tree in order of first appearance.
 */
struct entry {
    bp_ref site;
    enum bp_role role;
    uint64_t count, references;
    uint32_t example; /* of a leak: the node that gave it its shape */
    struct entry *first_child, *last_child, *next;
};

/* A root's shape comes from its first object, by an order that does not depend on addresses. */
struct shape {
    uint64_t key;
    uint32_t example;
    bool is_counted;
};

struct grouping {
    const struct bp_lost *lost;
    struct shape *shapes; /* by root */
    struct bp_arena memory;
    struct bp_map entries;
    struct entry leaks, spare, *member;
    bool failed;
};

static struct entry *child_of(struct grouping *grouping, struct entry *parent, uint64_t key)
{
    key = bp_mix((uintptr_t)parent, key);
    struct entry *child = bp_map_pointer(&grouping->entries, key);
    if (child)
        return child;
    child = bp_arena_take(&grouping->memory, sizeof *child);
    if (!child || !bp_map_put(&grouping->entries, key, (uintptr_t)child)) {
        grouping->failed = true;
        return &grouping->spare;
    }
    *(parent->last_child ? &parent->last_child->next : &parent->first_child) = child;
    return parent->last_child = child;
}

static enum bp_role role_of(const struct bp_lost *lost)
{
    return lost->is_in_cycle ? BP_ROLE_CYCLE : lost->is_held ? BP_ROLE_INDIRECT : BP_ROLE_DIRECT;
}

/* Which sites a ledger has matters; how often each ran does not. */
static void hash_site(bp_ref site, uint64_t count, void *sites)
{
    (void)count;
    *(uint64_t *)sites |= UINT64_C(1) << bp_mix(site, 1) % 64 | UINT64_C(1) << bp_mix(site, 2) % 64;
}

static void offer_shape(struct grouping *grouping, uint32_t index)
{
    const struct bp_lost *lost = &grouping->lost[index];
    const struct bp_node *node = bp_node(index);
    if (lost->is_held || (grouping->lost[lost->root].is_in_cycle && node->kind != BP_NODE_BLOCK))
        return;
    uint64_t root_kind = (uint64_t)bp_node(lost->root)->kind << 1 | lost->is_in_cycle, ledger = 0;
    bp_ledger_each(bp_node_note(node), hash_site, &ledger);
    uint64_t key =
        (uint64_t)bp_note_site(bp_node_note(node)) << 32 | (uint32_t)bp_mix(root_kind, ledger);
    struct shape *shape = &grouping->shapes[lost->root];
    if (!shape->key || key < shape->key)
        *shape = (struct shape){key, index, false};
}

static void add_line(bp_ref site, uint64_t count, void *argument)
{
    struct grouping *grouping = argument;
    struct entry *line = child_of(grouping, grouping->member, site);
    line->site = bp_record_is_a(site, BP_RECORD_SITE) ? site : 0;
    line->count += count;
}

static void add_object(struct grouping *grouping, uint32_t index)
{
    const struct bp_lost *lost = &grouping->lost[index];
    const struct bp_object_note *note = bp_node_note(bp_node(index));
    struct shape *shape = &grouping->shapes[lost->root];
    struct entry *leak = child_of(grouping, &grouping->leaks, shape->key);
    if (!leak->count)
        leak->example = shape->example;
    leak->count += !shape->is_counted;
    shape->is_counted = true;
    struct entry *member =
        child_of(grouping, leak, (uint64_t)bp_note_site(note) << 8 | role_of(lost));
    member->site = bp_note_site(note);
    member->role = role_of(lost);
    member->count++;
    member->references += bp_node_references(bp_node(index));
    grouping->member = member;
    bp_ledger_each(note, add_line, grouping);
}

static void each_lost_object(struct grouping *grouping, void (*visit)(struct grouping *, uint32_t))
{
    for (uint32_t index = 0; index < bp_graph.nodes.count && !grouping->failed; index++)
        if (grouping->lost[index].component && bp_node_is_object(bp_node(index)))
            visit(grouping, index);
}

#define ADD(type, record) (bp_record_add(type, &(record), sizeof(record), NULL) != 0)

static bool record_cycle(const struct bp_lost *lost, uint32_t start)
{
    struct bp_array steps = {0};
    bool recorded = bp_find_cycle(lost, start, &steps);
    for (size_t i = 0; recorded && i < steps.count && i < LONGEST_CYCLE; i++) {
        const struct bp_cycle_edge *step =
            (const struct bp_cycle_edge *)steps.items + (steps.count - 1 - i);
        const struct bp_node *node = bp_node(step->node);
        struct bp_step_record record = {.size = node->size, .offset = step->offset};
        record.site = bp_node_is_object(node) ? bp_note_site(bp_node_note(node)) : 0;
        recorded = ADD(BP_RECORD_STEP, record);
    }
    bp_array_free(&steps);
    return recorded;
}

static bool record_member(const struct entry *member)
{
    struct bp_member_record record = {.site = member->site,
                                      .role = member->role,
                                      .count = member->count,
                                      .references = member->references};
    bool recorded = ADD(BP_RECORD_MEMBER, record);
    for (const struct entry *line = member->first_child; recorded && line; line = line->next)
        recorded = ADD(BP_RECORD_LEDGER,
                       ((struct bp_ledger_record){.site = line->site, .count = line->count}));
    return recorded;
}

static bool record_leak(const struct bp_lost *lost, const struct entry *leak, uint32_t verdict)
{
    const struct bp_node *root = bp_node(lost[leak->example].root);
    struct bp_leak_record record = {.verdict = verdict, .roots = leak->count};
    record.holder_bytes = root->kind == BP_NODE_CHUNK ? root->size : 0;
    bool recorded = ADD(BP_RECORD_LEAK, record);
    for (const struct entry *member = leak->first_child; recorded && member; member = member->next)
        recorded = record_member(member);
    return recorded && (!lost[leak->example].is_in_cycle || record_cycle(lost, leak->example));
}

bool bp_record_leaks(const struct bp_lost *lost, uint32_t verdict)
{
    struct grouping grouping = {
        .lost = lost, .shapes = bp_memory_map(bp_graph.nodes.count * sizeof(struct shape))};
    grouping.failed = !grouping.shapes;
    each_lost_object(&grouping, offer_shape);
    each_lost_object(&grouping, add_object);
    for (const struct entry *leak = grouping.leaks.first_child; leak && !grouping.failed;
         leak = leak->next)
        grouping.failed = !record_leak(lost, leak, verdict);
    bp_memory_unmap(grouping.shapes);
    bp_arena_free(&grouping.memory);
    bp_map_free(&grouping.entries);
    return !grouping.failed;
}
