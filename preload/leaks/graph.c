#include "preload/leaks/graph.h"
#include "preload/arch/readable.h"
#include "preload/leaks/pages.h"
#include "runtime/core.h"

enum { GRANULE = 256, WORTH_THE_PAGE_MAP = 256 * 1024 };

struct area {
    struct bp_range range;
    uint32_t first_node, end_node;
    size_t first_granule;
};

struct bp_graph bp_graph;

void bp_graph_add(uintptr_t start, size_t size, enum bp_node_kind kind)
{
    struct bp_node *node =
        bp_graph.nodes.count < BP_NO_NODE - 1 ? bp_array_add(&bp_graph.nodes, sizeof *node) : NULL;
    if (node)
        *node = (struct bp_node){start, size, kind, false};
    bp_graph.failed |= !node;
    bp_graph.object_count += kind >= BP_NODE_CELL;
}

size_t bp_node_references(const struct bp_node *object)
{
    const void *start = (const void *)object->start;
    return object->kind == BP_NODE_BLOCK ? blocks_reference_count(start)
                                         : blocks_cell_reference_count(start);
}

static void add_slot(void *slot, size_t slot_size, void *unused)
{
    (void)unused;
    const struct bp_object_note *note = bp_note_in(slot, slot_size);
    enum bp_note_state state = bp_note_state(note);
    if (state != BP_NOTE_BLOCK && state != BP_NOTE_CELL)
        return;
    /* Past its own size a slot holds what earlier objects left there. */
    bp_ref site = bp_note_site(note);
    size_t size = site ? ((const struct bp_site_record *)bp_record_at(site))->size : SIZE_MAX;
    size_t room = slot_size - sizeof *note;
    bp_graph_add((uintptr_t)slot, size < room ? size : room,
                 state == BP_NOTE_BLOCK ? BP_NODE_BLOCK : BP_NODE_CELL);
}

void bp_graph_add_objects(void)
{
    pool_each_slot(add_slot, NULL);
}

static void find_areas(void)
{
    struct area *area = NULL;
    for (uint32_t i = 0; i < bp_graph.nodes.count && !bp_graph.failed; i++) {
        const struct bp_node *node = bp_node(i);
        if (!area || node->start - area->range.end >= BP_PAGE) {
            bp_graph.failed = !(area = bp_array_add(&bp_graph.areas, sizeof *area));
            if (!area)
                return;
            *area = (struct area){.range.start = node->start, .first_node = i};
        }
        area->range.end = node->start + node->size;
        area->end_node = i + 1;
    }
}

static void add_granules(struct area *area)
{
    area->first_granule = bp_graph.granules.count;
    if (area->end_node - area->first_node == 1)
        return;
    uint32_t node = area->first_node;
    for (uintptr_t at = area->range.start; at < area->range.end && !bp_graph.failed;
         at += GRANULE) {
        while (bp_node(node)->start + bp_node(node)->size <= at)
            node++;
        uint32_t *granule = bp_array_add(&bp_graph.granules, sizeof *granule);
        if (granule)
            *granule = node;
        bp_graph.failed = !granule;
    }
}

void bp_graph_index(void)
{
    find_areas();
    if (bp_graph.failed || !bp_graph.areas.count)
        return;
    bp_array_sort_by_address(&bp_graph.areas, sizeof(struct area));
    struct area *areas = bp_graph.areas.items;
    for (size_t i = 0; i < bp_graph.areas.count; i++)
        add_granules(&areas[i]);
    if (!bp_graph.failed)
        bp_graph.span =
            (struct bp_range){areas[0].range.start, areas[bp_graph.areas.count - 1].range.end};
}

void bp_graph_free(void)
{
    bp_array_free(&bp_graph.nodes);
    bp_array_free(&bp_graph.areas);
    bp_array_free(&bp_graph.granules);
    bp_graph = (struct bp_graph){0};
}

uint32_t bp_graph_search(uintptr_t address)
{
    const struct area *area = bp_graph.areas.items;
    for (size_t count = bp_graph.areas.count; count > 1; count -= count / 2)
        area += area[count / 2].range.start <= address ? count / 2 : 0;
    if (address >= area->range.end)
        return BP_NO_NODE;
    uint32_t index = area->first_node;
    if (area->end_node - index > 1)
        index = ((const uint32_t *)bp_graph.granules
                     .items)[area->first_granule + (address - area->range.start) / GRANULE];
    while (bp_node(index)->start + bp_node(index)->size <= address)
        index++;
    return bp_node(index)->start <= address && bp_node(index)->kind != BP_NODE_FREED ? index
                                                                                     : BP_NO_NODE;
}

/* A program may protect part of a chunk, as a guard below a coroutine's stack. */
static bool is_worth_reading(const struct bp_node *node, uintptr_t page)
{
    if (node->kind != BP_NODE_CHUNK || page + BP_PAGE > node->start + node->size)
        return true;
    return node->size < WORTH_THE_PAGE_MAP ? bp_page_is_readable(page)
                                           : bp_page_has_data(page, true);
}

void bp_graph_each_part(const struct bp_node *node, void (*visit)(struct bp_range))
{
    for (uintptr_t at = node->start, end = at + node->size; at < end;
         at = bp_round_up(at + 1, BP_PAGE)) {
        uintptr_t page_end = bp_round_up(at + 1, BP_PAGE);
        if (at % BP_PAGE || is_worth_reading(node, at))
            visit((struct bp_range){at, page_end < end ? page_end : end});
    }
}

uint32_t bp_graph_next_edge(const struct bp_node *from, size_t *offset)
{
    static const size_t header_size[] = {
        [BP_NODE_CELL] = sizeof(struct Block_byref), [BP_NODE_BLOCK] = sizeof(struct Block_layout)};
    uintptr_t at = from->start + (*offset ? *offset : header_size[from->kind]),
              end = from->start + from->size;
    while (at + sizeof at <= end) {
        if (at % BP_PAGE == 0 && !is_worth_reading(from, at)) {
            at += BP_PAGE;
            continue;
        }
        uint32_t to = bp_graph_find(bp_word_at(at));
        at += sizeof at;
        if (to != BP_NO_NODE) {
            *offset = at - from->start;
            return to;
        }
    }
    *offset = from->size + 1;
    return BP_NO_NODE;
}
