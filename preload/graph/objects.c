#include "preload/graph/objects.h"
#include "preload/format/swift_closure.h"
#include "preload/graph/records.h"
#include "preload/graph/signpost.h"
#include "preload/guards/guards.h"
#include "preload/objects/ledger.h"
#include "runtime/abi.h"

enum { ANY_RUNTIMES_COUNT = 0xffff, MOST_LEDGER_PAGES = 64 };

static const void *header_of(const struct bp_graph *graph, uintptr_t start, size_t room,
                             size_t size)
{
    return room >= size && start % sizeof start == 0 ? bp_image_bytes(graph->image, start, size)
                                                     : NULL;
}

/* An allocator rounds a size up, but not by much. */
static bool fills(size_t size, size_t room)
{
    return size <= room && room - size <= size / 2 + (size_t)2 * BLOCKS_MIN_ALIGNMENT;
}

/* A literal's counts are zero, so a plain copy of one is not taken for a heap block. Some
 * Objective-C runtimes do not mark theirs as such, and libobjc2 counts in `reserved`. */
static size_t block_size(const struct bp_graph *graph, uintptr_t start, size_t room)
{
    const struct Block_layout *block = header_of(graph, start, room, sizeof *block);
    if (!block || block->flags & BLOCK_IS_GLOBAL ||
        !(block->flags & (BLOCK_NEEDS_FREE | BLOCK_HAS_SIGNATURE)) ||
        !(block->flags & ANY_RUNTIMES_COUNT || block->reserved > 0) ||
        !bp_image_module(graph->image, (uintptr_t)block->isa) ||
        !bp_image_is_code(graph->image, (uintptr_t)block->invoke))
        return 0;
    const struct Block_descriptor_1 *descriptor =
        BP_IMAGE_AT(graph->image, block->descriptor, struct Block_descriptor_1);
    return descriptor && descriptor->size >= sizeof *block && fills(descriptor->size, room)
               ? descriptor->size
               : 0;
}

/* Objective-C runtimes do not mark a cell as the heap's either. Its `isa` is then 0 or 1. */
static size_t cell_size(const struct bp_graph *graph, uintptr_t start, size_t room)
{
    const struct Block_byref *cell = header_of(graph, start, room, sizeof *cell);
    return cell && (uintptr_t)cell->forwarding == start &&
                   (cell->flags & BLOCK_NEEDS_FREE || (uintptr_t)cell->isa <= 1) &&
                   cell->flags & ANY_RUNTIMES_COUNT && cell->size > sizeof *cell &&
                   fills(cell->size, room)
               ? cell->size
               : 0;
}

static struct bp_node by_its_header(const struct bp_graph *graph, uintptr_t start, size_t room)
{
    size_t size = block_size(graph, start, room);
    if (size)
        return (struct bp_node){.start = start, .size = size, .kind = BP_NODE_BLOCK};
    size = cell_size(graph, start, room);
    return (struct bp_node){
        .start = start, .size = size, .kind = size ? BP_NODE_CELL : BP_NODE_FREED};
}

static bool is_live(const struct bp_object_note *note)
{
    return note && (bp_note_state(note) == BP_NOTE_BLOCK || bp_note_state(note) == BP_NOTE_CELL);
}

static const struct bp_object_note *note_at(const struct bp_graph *graph, uintptr_t address)
{
    return header_of(graph, address, SIZE_MAX, sizeof(struct bp_object_note));
}

static const struct bp_object_note *host_note(const struct bp_graph *graph, uintptr_t object)
{
    return note_at(graph, bp_image_map_get(graph->image, graph->profiler->host_notes, object));
}

static bool is_quarantined(const struct bp_graph *graph, const struct bp_node *chunk)
{
    const struct bp_object_note *note =
        graph->profiler && bp_image_module(graph->image, bp_node_word(graph, chunk, 0))
            ? host_note(graph, chunk->start)
            : NULL;
    return note && bp_flag_at(&note->is_quarantined);
}

static const struct bp_object_note *note_of(const struct bp_graph *graph,
                                            const struct bp_node *object)
{
    if (!graph->has_notes)
        return NULL;
    if (!object->note_place) {
        const struct bp_object_note *note = host_note(graph, object->start);
        return is_live(note) ? note : NULL;
    }
    size_t words = object->size / sizeof(uintptr_t) + object->note_place - 1;
    return note_at(graph, object->start + words * sizeof(uintptr_t));
}

static bp_ref known_site(const struct bp_graph *graph, bp_ref site)
{
    return graph->has_notes && bp_find_record(graph, site, BP_RECORD_SITE) ? site : 0;
}

static bp_ref site_of(const struct bp_graph *graph, const struct bp_object_note *note)
{
    const struct bp_tally *tally = bp_find_record(graph, note->origin, BP_RECORD_TALLY);
    return tally ? known_site(graph, tally->site) : 0;
}

static uint32_t flags_of(const struct bp_graph *graph, const struct bp_node *object)
{
    return (uint32_t)bp_node_word(graph, object,
                                  object->kind == BP_NODE_BLOCK
                                      ? offsetof(struct Block_layout, flags)
                                      : offsetof(struct Block_byref, flags));
}

/* Past its own size a slot holds what earlier objects left there. */
static void add_if_noted(struct bp_graph *graph, uintptr_t slot, size_t slot_size)
{
    size_t room = slot_size - sizeof(struct bp_object_note), count = graph->nodes.count;
    const struct bp_object_note *note = room < slot_size ? note_at(graph, slot + room) : NULL;
    if (!is_live(note))
        return;
    const struct bp_site_record *site = bp_find_record(graph, site_of(graph, note), BP_RECORD_SITE);
    size_t size = site && site->size < room ? site->size : room;
    bp_graph_add(graph, slot, size,
                 bp_note_state(note) == BP_NOTE_BLOCK ? BP_NODE_BLOCK : BP_NODE_CELL);
    if (graph->nodes.count > count)
        bp_node(graph, (uint32_t)count)->note_place =
            room / sizeof(uintptr_t) - size / sizeof(uintptr_t) + 1;
}

void bp_add_if_object(struct bp_graph *graph, uintptr_t slot, size_t slot_size, bool has_note)
{
    if (has_note) {
        add_if_noted(graph, slot, slot_size);
        return;
    }
    struct bp_node node = by_its_header(graph, slot, slot_size);
    if (node.size && flags_of(graph, &node) & BLOCK_REFCOUNT_MASK)
        bp_graph_add(graph, slot, node.size, node.kind);
}

/* Under the preload, malloc holds objects only if calls go to the program's own runtime. */
void bp_recognise_objects(struct bp_graph *graph)
{
    const bool *is_hosted =
        graph->profiler ? BP_IMAGE_AT(graph->image, graph->profiler->host_makes_objects, bool)
                        : NULL;
    if (is_hosted && !bp_flag_at(is_hosted))
        return;
    BP_EACH (struct bp_node, node, graph->nodes) {
        bp_node_prefetch(graph, (size_t)bp_node_index(graph, node) + BP_LOOK_AHEAD, 1);
        struct bp_node seen = node->kind == BP_NODE_CHUNK
                                  ? by_its_header(graph, node->start, node->size)
                                  : (struct bp_node){0};
        if (seen.size)
            *node = seen;
        else if (node->kind == BP_NODE_CHUNK && is_quarantined(graph, node))
            node->kind = BP_NODE_FREED;
    }
}

uintptr_t bp_function_through_stub(struct bp_graph *graph, uintptr_t invoke)
{
    uintptr_t guard =
        graph->profiler ? bp_image_map_get(graph->image, graph->profiler->guards, invoke) : 0;
    return guard ? bp_image_word(graph->image, guard + offsetof(struct bp_guard, function))
                 : invoke;
}

static uintptr_t identity_of(struct bp_graph *graph, const struct bp_node *object,
                             const struct Block_layout *block)
{
    uintptr_t closure = bp_has_swift_shape(block->flags, object->size)
                            ? bp_node_word(graph, object, offsetof(struct bp_swift_block, function))
                            : 0;
    return bp_image_is_code(graph->image, closure) ? closure : (uintptr_t)block->invoke;
}

static bp_ref add_literal(struct bp_graph *graph, const struct Block_layout *block, bp_ref invoke,
                          size_t size)
{
    struct bp_literal_record literal = {.invoke = invoke,
                                        .flags = (uint32_t)block->flags &
                                                 ~(ANY_RUNTIMES_COUNT | BLOCK_NEEDS_FREE),
                                        .size = size,
                                        .guarded = true};
    uintptr_t types =
        (uintptr_t)block->descriptor + sizeof(struct Block_descriptor_1) +
        (block->flags & BLOCK_HAS_COPY_DISPOSE ? sizeof(struct Block_descriptor_2) : 0);
    const char *signature =
        block->flags & BLOCK_HAS_SIGNATURE
            ? bp_image_constant_text(graph->image, bp_image_word(graph->image, types))
            : NULL;
    return bp_add_record(graph, BP_RECORD_LITERAL, &literal,
                         offsetof(struct bp_literal_record, signature), signature ? signature : "");
}

/* Its stack is the literal's function alone. */
static bp_ref unnoted_site(struct bp_graph *graph, const struct bp_node *object, bp_ref *tally)
{
    const struct Block_layout *block =
        object->kind == BP_NODE_BLOCK ? header_of(graph, object->start, object->size, sizeof *block)
                                      : NULL;
    uintptr_t function = block ? identity_of(graph, object, block) : 0;
    uint64_t key = bp_mix(bp_mix(function, object->size), BP_RECORD_SITE);
    uint64_t refs = bp_map_get(&graph->known, key);
    if (!refs) {
        struct bp_stack_record stack = {
            .frame = block ? bp_add_frame(graph, bp_function_through_stub(graph, function)) : 0};
        struct bp_site_record site = {
            .stack = stack.frame ? BP_ADD_RECORD(graph, BP_RECORD_STACK, stack) : 0,
            .kind = block ? BP_SITE_COPY : BP_SITE_CELL_MOVE,
            .literal = block ? add_literal(graph, block, stack.frame, object->size) : 0,
            .size = object->size};
        struct bp_tally counts = {.site = BP_ADD_RECORD(graph, BP_RECORD_SITE, site)};
        refs = (uint64_t)BP_ADD_RECORD(graph, BP_RECORD_TALLY, counts) << 32 | counts.site;
        graph->failed |= !bp_map_put(&graph->known, key, refs);
    }
    *tally = (bp_ref)(refs >> 32);
    return (bp_ref)refs;
}

bp_ref bp_object_site(struct bp_graph *graph, const struct bp_node *object)
{
    if (!graph->has_notes)
        return unnoted_site(graph, object, &(bp_ref){0});
    const struct bp_object_note *note = note_of(graph, object);
    return note ? site_of(graph, note) : 0;
}

void bp_count_unnoted_objects(struct bp_graph *graph)
{
    BP_EACH (const struct bp_node, node, graph->nodes) {
        bp_ref ref = 0;
        if (!graph->has_notes && bp_node_is_object(node))
            unnoted_site(graph, node, &ref);
        struct bp_tally *tally = ref ? bp_find_record(graph, ref, BP_RECORD_TALLY) : NULL;
        if (tally)
            tally->count++;
    }
}

/* Other runtimes count in steps of one or of two, and the difference decides nothing. */
size_t bp_object_references(const struct bp_graph *graph, const struct bp_node *object)
{
    const struct bp_object_note *note = object->note_place ? NULL : note_of(graph, object);
    if (note)
        return note->host_references;
    if (object->note_place)
        return (flags_of(graph, object) & BLOCK_REFCOUNT_MASK) / 2;
    return (flags_of(graph, object) & ANY_RUNTIMES_COUNT) / 2 +
           !(flags_of(graph, object) & BLOCK_REFCOUNT_MASK);
}

bool bp_object_ledger(struct bp_graph *graph, const struct bp_node *object,
                      void (*visit)(bp_ref site, uint64_t count, void *), void *argument)
{
    const struct bp_object_note *note = object->note_place ? note_of(graph, object) : NULL;
    if (!note)
        return false;
    for (size_t i = 0; i < BP_LENGTH(note->first_events) && note->first_events[i]; i++)
        visit(known_site(graph, note->first_events[i]), 1, argument);
    for (size_t i = 0; i < 2 && bp_later_event(note->later_events, i); i++)
        visit(known_site(graph, bp_later_event(note->later_events, i)), 1, argument);
    const struct bp_ledger_page *page = bp_ledger_pages(note->later_events);
    for (int count = 0; count < MOST_LEDGER_PAGES &&
                        (page = header_of(graph, (uintptr_t)page, SIZE_MAX, sizeof *page));
         count++, page = page->next) {
        for (const struct bp_ledger_line *line = page->lines;
             line < page->lines + BP_LEDGER_LINES && line->site; line++)
            visit(known_site(graph, line->site), (uint64_t)line->by_maker + line->by_others,
                  argument);
    }
    return true;
}
