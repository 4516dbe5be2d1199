#include "preload/graph/records.h"
#include "preload/graph/language.h"
#include "preload/graph/objects.h"
#include <string.h>

enum { DEEPEST_STACK = 1024 };

bp_ref bp_add_record(struct bp_graph *graph, enum bp_record_type type, const void *contents,
                     size_t size, const char *text)
{
    bp_ref ref = graph->records->add(graph->records, type, contents, size, text);
    graph->failed |= !ref;
    return ref;
}

static bp_ref add_once(struct bp_graph *graph, enum bp_record_type type, uint64_t key,
                       const void *contents, size_t size)
{
    key = bp_mix(key, type);
    bp_ref ref = (bp_ref)bp_map_get(&graph->known, key);
    if (!ref && (ref = bp_add_record(graph, type, contents, size, NULL)))
        bp_map_put(&graph->known, key, ref);
    return ref;
}

bp_ref bp_add_frame(struct bp_graph *graph, uintptr_t address)
{
    struct bp_image_module *module = bp_image_module(graph->image, address);
    if (!module && !bp_image_is_code(graph->image, address))
        return 0;
    if (module && !module->record)
        module->record = graph->records->add_module(graph->records, module);
    struct bp_frame_record frame = {.module = module ? module->record : 0};
    frame.address = frame.module ? address - module->bias : address;
    return add_once(graph, BP_RECORD_FRAME, address, &frame, sizeof frame);
}

void bp_way_turn_round(struct bp_array *steps)
{
    struct bp_way_step *all = steps->items;
    for (size_t i = 0; i < steps->count / 2; i++) {
        struct bp_way_step held = all[i];
        all[i] = all[steps->count - 1 - i];
        all[steps->count - 1 - i] = held;
    }
}

static void add_step(struct bp_graph *graph, enum bp_record_type list, struct bp_way_step step,
                     uintptr_t word, size_t repeats)
{
    const struct bp_node *node = bp_node(graph, step.node);
    struct bp_step_description description = {.kind = BP_STEP_HEAP};
    if (bp_language_of(node))
        bp_language_of(node)->describe(graph, node, step.offset, &description);
    struct bp_edge edge = bp_edge_at(graph, step.node, step.offset);
    uintptr_t closure = edge.to == BP_NO_NODE ? 0 : bp_closure_of(graph, &edge);
    size_t entry = bp_untagged(graph, word) - node->start;
    struct {
        struct bp_step_record step;
        char names[sizeof description.type + sizeof description.field];
    } record = {{.site = bp_node_is_object(node) ? bp_object_site(graph, node) : 0,
                 .size = node->size,
                 .offset = step.offset,
                 .kind = (uint8_t)description.kind,
                 .frame = bp_add_frame(graph, closure),
                 .entry = entry < node->size ? entry : 0,
                 .repeats = repeats},
                ""};
    char *end = stpcpy(stpcpy(record.names, description.type) + 1, description.field) + 1;
    bp_add_record(graph, list, &record, (size_t)(end - (char *)&record), NULL);
}

static bool are_alike(struct bp_graph *graph, const struct bp_way_step *a,
                      const struct bp_way_step *b)
{
    const struct bp_node *first = bp_node(graph, a->node), *second = bp_node(graph, b->node);
    return !first->language && a->offset == b->offset && first->kind == BP_NODE_CHUNK &&
           second->kind == BP_NODE_CHUNK && first->size == second->size && !second->language;
}

void bp_add_way(struct bp_graph *graph, enum bp_record_type list, uintptr_t word,
                const struct bp_array *steps)
{
    enum { LEAST_RUN = 3, MOST_RECORDS = 256 };
    const struct bp_way_step *all = steps->items;
    for (size_t at = 0, records = 0, run; at < steps->count && records++ < MOST_RECORDS;
         at += run) {
        for (run = 1; at + run < steps->count && are_alike(graph, &all[at], &all[at + run]);)
            run++;
        run = run < LEAST_RUN ? 1 : run;
        add_step(graph, list, all[at], word, run - 1);
        const struct bp_way_step *last = &all[at + run - 1];
        word = bp_node_word(graph, bp_node(graph, last->node), last->offset);
    }
}

static bp_ref add_stack(struct bp_graph *graph, const struct bp_image_thread *thread)
{
    const struct bp_registers *frames = bp_image_frames(graph->image, thread);
    bp_ref stack = 0;
    for (size_t i = thread->frame_count < DEEPEST_STACK ? thread->frame_count : DEEPEST_STACK;
         i--;) {
        uintptr_t pc = frames[i].value[BP_REGISTER_PC];
        struct bp_stack_record child = {
            .parent = stack,
            .frame =
                bp_image_is_in(graph->image, BP_MODULE_PROFILER, pc) ? 0 : bp_add_frame(graph, pc)};
        if (child.frame)
            stack = add_once(graph, BP_RECORD_STACK, (uint64_t)stack << 32 | child.frame, &child,
                             sizeof child);
    }
    return stack;
}

void bp_add_thread_stacks(struct bp_graph *graph, uint32_t verdict)
{
    BP_EACH (const struct bp_image_thread, thread, graph->image->threads) {
        struct bp_thread_record record = {.verdict = verdict, .stack = add_stack(graph, thread)};
        if (record.stack)
            BP_ADD_RECORD(graph, BP_RECORD_THREAD, record);
    }
}
