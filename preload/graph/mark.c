#include "preload/graph/mark.h"
#include "preload/graph/counts.h"
#include "preload/graph/dispatch.h"
#include "preload/graph/objects.h"
#include "preload/graph/roots.h"

enum { HIGH_BITS = 40 };

/* Nodes whose pointers are yet to be followed. One comes again when it loses its keeper. */
struct queue {
    uint32_t *items;
    size_t head, tail;
};

struct marking {
    struct bp_graph *graph;
    struct bp_marks marks;
    struct queue plain, objects;
    enum bp_reach reach;                   /* what a node is marked as */
    enum bp_step_kind kind;                /* of the roots being read */
    bool is_idle_worker;                   /* they are such a thread's */
    bool is_thorough;                      /* disguised pointers count too */
    uintptr_t previous_end, previous_word; /* of the last part read for those */
    bool has_skipped;                      /* an entry in a library's table */
    size_t unreached_objects;
};

static void enqueue(struct marking *marking, uint32_t index)
{
    struct queue *queue =
        bp_node_is_object(bp_node(marking->graph, index)) ? &marking->objects : &marking->plain;
    queue->items[queue->tail++] = index;
}

/* Returns whether the node is new. */
static bool reach(struct marking *marking, uint32_t index, struct bp_trail trail)
{
    struct bp_node *node = bp_node(marking->graph, index);
    struct bp_trail *known = &marking->marks.trails[index];
    if (node->reach == BP_REACHED_BY_NONE) {
        node->reach = marking->reach;
        marking->unreached_objects -= bp_node_can_be_lost(node);
        *known = trail;
        enqueue(marking, index);
        return true;
    }
    node->is_shared = true;
    if (known->keeper && known->keeper != trail.keeper) {
        known->keeper = 0;
        enqueue(marking, index);
    }
    return false;
}

/* A dead frame often leaves several copies of one pointer. */
static bool is_beside_its_root(const struct marking *marking, uint32_t index, uintptr_t address)
{
    enum { NEAR = 64 * 1024 };
    const struct bp_trail *trail = &marking->marks.trails[index];
    const struct bp_root *root = &marking->marks.roots[trail->root];
    return bp_node(marking->graph, index)->reach != BP_REACHED_BY_NONE &&
           trail->from == BP_NO_NODE && marking->kind == BP_STEP_MAPPING &&
           root->kind == BP_STEP_MAPPING && address - root->address < NEAR;
}

/* A global or the kernel may be meant to know an object that keeps itself. A thread is not. */
static bool may_keep_uncounted(const struct marking *marking, uintptr_t address)
{
    bool is_threads =
        marking->kind == BP_STEP_REGISTER || (marking->kind == BP_STEP_MAPPING && address &&
                                              !bp_image_module(marking->graph->image, address));
    return !is_threads && marking->reach == BP_REACHED_BY_PROGRAM && !marking->is_thorough;
}

static void reach_from_word(struct marking *marking, uintptr_t address, uintptr_t word)
{
    static const struct bp_node any_root;
    uint32_t index = bp_graph_find(marking->graph, word), root = marking->marks.root_count;
    const struct bp_node *node = index == BP_NO_NODE ? NULL : bp_node(marking->graph, index);
    if (!node || (node->is_explained && !may_keep_uncounted(marking, address)) ||
        (marking->is_idle_worker && bp_dispatch_has_let_go(marking->graph, node)))
        return;
    if (marking->reach == BP_REACHED_BY_PROGRAM && bp_is_table_entry(&any_root, node))
        marking->has_skipped = true;
    else if (is_beside_its_root(marking, index, address))
        marking->marks.roots[marking->marks.trails[index].root].last_address = address;
    else if (reach(marking, index, (struct bp_trail){BP_NO_NODE, root, 0}))
        marking->marks.roots[marking->marks.root_count++] =
            (struct bp_root){address, address, word, index, marking->kind};
}

static void reach_from_part(struct marking *marking, struct bp_part part)
{
    for (uintptr_t at = bp_round_up(part.range.start, sizeof at); at + sizeof at <= part.range.end;
         at += sizeof at) {
        uintptr_t word = bp_word_at(at + part.shift);
        if (bp_within(&marking->graph->span, bp_untagged(marking->graph, word)) &&
            !bp_map_get(&marking->graph->unowning_words, at))
            reach_from_word(marking, at, word);
    }
}

/* `from` is BP_NO_NODE for a root. Shifted data often looks like a low address, as in the heap of a
 * program at a fixed place, so one of those must be exact. */
static void reach_disguised_word(struct marking *marking, uintptr_t at, uintptr_t word,
                                 uint32_t from)
{
    uint32_t index = bp_graph_search(marking->graph, word);
    const struct bp_node *node = index == BP_NO_NODE ? NULL : bp_node(marking->graph, index);
    if (!node || node->reach != BP_REACHED_BY_NONE || node->is_explained ||
        !(word >> HIGH_BITS || word == node->start))
        return;
    if (from == BP_NO_NODE)
        reach_from_word(marking, at, word);
    else
        reach(marking, index, (struct bp_trail){from, marking->marks.trails[from].root, 0});
}

/* Smaller words are too small to be any part of an address that would tell. */
static uintptr_t least_disguise(const struct bp_graph *graph)
{
    enum { SMALL_NUMBER_BITS = 24 };
    return graph->span.start >> HIGH_BITS ? (uintptr_t)1 << SMALL_NUMBER_BITS : 1;
}

/* Packed structures and byte queues keep pointers at any address, and lock-free lists keep one
 * above a counter. */
static void reach_disguised(struct marking *marking, struct bp_part part, uint32_t from)
{
    enum { COUNTER_BITS = 16 };
    const struct bp_range span = marking->graph->span;
    const uintptr_t least = least_disguise(marking->graph);
    uintptr_t at = bp_round_up(part.range.start, sizeof at);
    uintptr_t before = at == marking->previous_end ? marking->previous_word : 0;
    for (uintptr_t word; at < part.range.end; at += sizeof at, before = word) {
        word = bp_word_at(at + part.shift);
        if ((before | word) < least)
            continue;
        for (unsigned bits = 8; bits < 64; bits += 8) {
            uintptr_t straddling = before >> bits | word << (64 - bits);
            if (bp_within(&span, straddling))
                reach_disguised_word(marking, at - sizeof at + bits / 8, straddling, from);
        }
        uintptr_t above_counter = word >> COUNTER_BITS & ~(sizeof at - 1);
        if (bp_within(&span, above_counter) && bp_graph_node_at(marking->graph, above_counter))
            reach_disguised_word(marking, at, above_counter, from);
    }
    marking->previous_end = at;
    marking->previous_word = before;
}

static void reach_disguised_from(struct marking *marking, uint32_t index)
{
    const struct bp_node *node = bp_node(marking->graph, index);
    if (bp_language_of(node) || node->is_plain)
        return;
    for (struct bp_part part = bp_node_part(marking->graph, node, node->start); part.range.end;
         part = bp_node_part(marking->graph, node, part.range.end))
        reach_disguised(marking, part, index);
}

static void follow(struct marking *marking, uint32_t index)
{
    struct bp_graph *graph = marking->graph;
    struct bp_node *node = bp_node(graph, index);
    struct bp_trail trail = marking->marks.trails[index];
    trail.from = index;
    if (!trail.keeper && bp_node_is_object(node))
        trail.keeper = bp_object_site(graph, node);
    struct bp_edge edge = bp_edges(graph, index);
    while (bp_next_edge(graph, &edge))
        if (graph->has_closures && bp_is_uncounted_edge(graph, &edge))
            continue;
        else if (marking->reach == BP_REACHED_BY_LIBRARY ||
                 !bp_is_table_entry(node, bp_node(graph, edge.to)))
            reach(marking, edge.to, trail);
        else
            marking->has_skipped = true;
    node->is_plain = edge.other_bits < least_disguise(graph) && node->size % sizeof(uintptr_t) == 0;
    const struct bp_language *language = bp_language_of(node);
    const struct bp_node *hidden =
        language && language->hidden_target ? language->hidden_target(graph, node) : NULL;
    if (hidden)
        reach(marking, bp_node_index(graph, hidden), trail);
    if (marking->is_thorough)
        reach_disguised_from(marking, index);
}

/* Memory that the program reaches without a block is no block's to keep, so that comes first. */
static void trace(struct marking *marking)
{
    enum { FIRST_BYTES = 512 };
    struct queue *plain = &marking->plain, *objects = &marking->objects;
    struct bp_prefetches prefetches = {0};
    while (plain->head < plain->tail || objects->head < objects->tail) {
        struct queue *queue = plain->head < plain->tail ? plain : objects;
        for (size_t end = queue->tail; queue->head < end;) {
            const uint32_t *next = &queue->items[queue->head];
            if (queue->head + 2 * (size_t)BP_LOOK_AHEAD < queue->tail) {
                __builtin_prefetch(bp_node(marking->graph, next[2 * (size_t)BP_LOOK_AHEAD]));
                __builtin_prefetch(&marking->marks.trails[next[2 * (size_t)BP_LOOK_AHEAD]]);
                bp_node_prefetch(marking->graph, next[BP_LOOK_AHEAD], FIRST_BYTES);
                bp_prefetch_targets(marking->graph, next[BP_LOOK_AHEAD / 2], &prefetches,
                                    marking->marks.trails, sizeof(struct bp_trail));
            }
            follow(marking, queue->items[queue->head++]);
        }
    }
}

enum root_class { PROGRAMS_GLOBALS, OTHER_MEMORY, LIBRARIES_GLOBALS };

static enum root_class class_of(struct bp_image *image, uintptr_t address)
{
    const struct bp_image_module *module = bp_image_module(image, address);
    if (!module || module->role == BP_MODULE_LIBC)
        return OTHER_MEMORY;
    return module->role == BP_MODULE_PROGRAM ? PROGRAMS_GLOBALS : LIBRARIES_GLOBALS;
}

struct root_reading {
    struct marking *marking;
    unsigned classes; /* bit N is enum root_class N */
};

/* What the loader wrote in a module and then sealed has no disguises, but much that looks like one.
 */
static void read_root(struct bp_part part, const struct bp_region *region, void *argument)
{
    const struct root_reading *reading = argument;
    struct marking *marking = reading->marking;
    if (!(reading->classes >> class_of(marking->graph->image, part.range.start) & 1))
        return;
    if (!marking->is_thorough)
        reach_from_part(marking, part);
    else if (region->is_writable || !bp_image_module(marking->graph->image, part.range.start))
        reach_disguised(marking, part, BP_NO_NODE);
}

static void reach_from_memory(struct marking *marking, unsigned classes)
{
    marking->kind = BP_STEP_MAPPING;
    bp_roots_each(marking->graph, read_root, &(struct root_reading){marking, classes});
    trace(marking);
}

/* A thread asleep in libc gave it at most the arguments of that call. libc's frames, like ours, lie
 * where dead ones did, and their gaps hold old pointers. */
static const struct bp_registers *first_live_frame(struct bp_image *image,
                                                   const struct bp_image_thread *thread)
{
    const struct bp_registers *frames = bp_image_frames(image, thread);
    for (size_t i = 0; thread->is_asleep && i < thread->frame_count; i++) {
        if (!bp_image_is_in(image, BP_MODULE_LIBC, frames[i].value[BP_REGISTER_PC]))
            return &frames[i];
        /* Beyond a signal's frame, every register matters. */
        if (i + 1 < thread->frame_count && !frames[i + 1].is_at_call)
            break;
    }
    return frames;
}

static bool is_idle_worker(struct bp_image *image, const struct bp_image_thread *thread)
{
    return thread->stack.end && first_live_frame(image, thread) != bp_image_frames(image, thread) &&
           bp_dispatch_is_worker_alone(image, thread);
}

/* Below the stack pointer all is dead, unless the thread is on a coroutine's or a signal's stack.
 */
static void exclude_dead_stack(struct bp_graph *graph, const struct bp_image_thread *thread)
{
    const struct bp_registers *live = first_live_frame(graph->image, thread);
    bool is_calling = thread->is_calling || live != bp_image_frames(graph->image, thread);
    uintptr_t end =
        live->value[BP_REGISTER_SP] - (is_calling ? 0 : graph->image->machine->red_zone);
    if (thread->stack.end)
        bp_roots_exclude(graph,
                         (struct bp_range){thread->stack.start, is_idle_worker(graph->image, thread)
                                                                    ? thread->stack.end
                                                                    : end});
}

static void reach_from_registers(struct marking *marking, const struct bp_image_thread *thread)
{
    struct bp_image *image = marking->graph->image;
    const struct bp_registers *innermost = bp_image_frames(image, thread);
    const struct bp_registers *live = first_live_frame(image, thread);
    uintptr_t pc = live->value[BP_REGISTER_PC];
    marking->kind = BP_STEP_REGISTER;
    for (unsigned i = 0; i < BP_REGISTER_COUNT; i++)
        reach_from_word(marking, pc, live->value[i]);
    for (unsigned i = 0; live != innermost && i < 2; i++)
        reach_from_word(marking, pc, innermost->value[image->machine->arguments[i]]);
    for (size_t i = 0; live == innermost && i < BP_LENGTH(thread->vectors); i++)
        reach_from_word(marking, pc, thread->vectors[i]);
}

static void reach_from_idle_worker(struct marking *marking, const struct bp_image_thread *thread)
{
    uintptr_t start = first_live_frame(marking->graph->image, thread)->value[BP_REGISTER_SP];
    const struct bp_region *region = bp_image_region(marking->graph->image, start);
    marking->is_idle_worker = true;
    reach_from_registers(marking, thread);
    marking->kind = BP_STEP_MAPPING;
    if (region && thread->stack.end <= region->range.end)
        reach_from_part(marking, (struct bp_part){{start, thread->stack.end}, region->shift});
    marking->is_idle_worker = false;
}

static void reach_from_kept_words(struct marking *marking)
{
    BP_EACH (const struct bp_kept_word, kept, marking->graph->image->kept_words) {
        marking->kind = kept->keeper;
        reach_from_word(marking, 0, kept->word);
    }
}

/* A child is not blamed for what it inherited, nor a thread for what it is destroying. */
static void reach_blameless(struct marking *marking)
{
    struct bp_graph *graph = marking->graph;
    marking->kind = BP_STEP_MAPPING;
    BP_EACH (const struct bp_node, node, graph->nodes)
        if (node->reach == BP_REACHED_BY_NONE && bp_node_is_object(node) &&
            (!bp_object_site(graph, node) || !bp_object_references(graph, node)))
            reach_from_word(marking, 0, node->start);
    trace(marking);
}

static void reach_from_program(struct marking *marking)
{
    struct bp_image *image = marking->graph->image;
    reach_from_memory(marking, 1 << PROGRAMS_GLOBALS);
    reach_from_kept_words(marking);
    BP_EACH (const struct bp_image_thread, thread, image->threads)
        if (!is_idle_worker(image, thread))
            reach_from_registers(marking, thread);
    reach_from_memory(marking, 1 << OTHER_MEMORY);
    reach_blameless(marking);
}

static void reach_table_entries(struct marking *marking, uint32_t index)
{
    struct bp_graph *graph = marking->graph;
    struct bp_trail trail = {index, marking->marks.trails[index].root, 0};
    for (struct bp_edge edge = bp_edges(graph, index); bp_next_edge(graph, &edge);)
        if (bp_is_table_entry(bp_node(graph, index), bp_node(graph, edge.to)))
            reach(marking, edge.to, trail);
}

static void reach_from_libraries(struct marking *marking)
{
    struct bp_graph *graph = marking->graph;
    marking->reach = BP_REACHED_BY_LIBRARY;
    reach_from_memory(marking, 1 << LIBRARIES_GLOBALS);
    for (uint32_t index = 0; marking->has_skipped && index < graph->nodes.count; index++)
        if (bp_node(graph, index)->reach == BP_REACHED_BY_PROGRAM)
            reach_table_entries(marking, index);
    if (marking->has_skipped) {
        reach_from_kept_words(marking);
        reach_from_memory(marking, 1 << PROGRAMS_GLOBALS | 1 << OTHER_MEMORY);
    }
    BP_EACH (const struct bp_image_thread, thread, graph->image->threads)
        if (is_idle_worker(graph->image, thread))
            reach_from_idle_worker(marking, thread);
        else if (marking->has_skipped)
            reach_from_registers(marking, thread);
    trace(marking);
}

/* Costs more, so it is done only before something is called lost. */
static void look_for_disguises(struct marking *marking)
{
    marking->reach = BP_REACHED_BY_PROGRAM;
    marking->is_thorough = true;
    for (uint32_t index = 0; index < marking->graph->nodes.count; index++)
        if (bp_node(marking->graph, index)->reach != BP_REACHED_BY_NONE)
            reach_disguised_from(marking, index);
    reach_from_memory(marking, UINT32_MAX);
}

/* Nothing is allocated while roots are read, since our own memory must not move meanwhile. */
static struct bp_marks mark(struct bp_graph *graph, bool is_globals_only)
{
    struct marking marking = {.graph = graph,
                              .marks = {bp_graph_table(graph, sizeof(struct bp_trail)),
                                        bp_graph_table(graph, sizeof(struct bp_root)), 0},
                              .plain.items = bp_graph_table(graph, 2 * sizeof(uint32_t)),
                              .objects.items = bp_graph_table(graph, 2 * sizeof(uint32_t)),
                              .reach = BP_REACHED_BY_PROGRAM};
    BP_EACH (const struct bp_node, node, graph->nodes)
        marking.unreached_objects += bp_node_can_be_lost(node);
    BP_EACH (const struct bp_image_thread, thread, graph->image->threads)
        exclude_dead_stack(graph, thread);
    if (!graph->failed && is_globals_only) {
        reach_from_memory(&marking, 1 << PROGRAMS_GLOBALS);
    } else if (!graph->failed) {
        reach_from_program(&marking);
        reach_from_libraries(&marking);
        if (marking.unreached_objects)
            look_for_disguises(&marking);
    }
    bp_memory_unmap(marking.plain.items);
    bp_memory_unmap(marking.objects.items);
    return marking.marks;
}

struct bp_marks bp_mark_reachable(struct bp_graph *graph)
{
    return mark(graph, false);
}

struct bp_marks bp_mark_from_globals(struct bp_graph *graph)
{
    return mark(graph, true);
}

void bp_marks_free(struct bp_marks *marks)
{
    bp_memory_unmap(marks->trails);
    bp_memory_unmap(marks->roots);
}
