/* The layouts are those of src/object_internal.h, queue_internal.h, event/event_internal.h and
 * shims/tsd.h. */
#include "preload/graph/dispatch.h"
#include "preload/graph/objects.h"
#include "preload/graph/records.h"
#include "preload/graph/roots.h"
#include <stdio.h>
#include <string.h>

struct vtable {
    uintptr_t dispose_external, dispose, type, kind;
};

struct continuation {
    uintptr_t flags;
    int cached_count; /* in a cache: itself and those after it */
    uintptr_t next, voucher, function, context, data, other;
};

struct thread_data {
    pid_t id;
    uintptr_t queue, frame, cache;
};

enum {
    QUEUE_FAMILY = 0x11,
    IS_ALLOCATED = 0x100,
    FLAG_LIMIT = 0x1000,
    LARGEST_CACHE = 4096,
    STATIC_TLS_SEARCH = 64 * 1024
};

static const struct object_type {
    const char *kind, *name;
    uint8_t family; /* the low byte of its type */
    unsigned traits;
} object_types[] = {
    {"group", "dispatch_group_t", 0x01, 0},
    {"data", "dispatch_data_t", 0x02, 0},
    {"io", "dispatch_io_t", 0x03, BP_IS_HANDLE},
    {"operation", "an operation of dispatch_io_t", 0x04, 0},
    {"queue_serial", "dispatch_queue_t", QUEUE_FAMILY, 0},
    {"queue_concurrent", "dispatch_queue_t", QUEUE_FAMILY, 0},
    {"source", "dispatch_source_t", 0x13, BP_IS_HANDLE},
};

static const void *read_type(struct bp_graph *graph, uintptr_t first_word)
{
    const struct vtable *vtable = BP_IMAGE_AT(graph->image, first_word, struct vtable);
    const char *kind = vtable ? bp_image_constant_text(graph->image, vtable->kind) : NULL;
    for (size_t i = 0; kind && i < BP_LENGTH(object_types); i++)
        if ((uint8_t)vtable->type == object_types[i].family && !strcmp(kind, object_types[i].kind))
            return &object_types[i];
    return NULL;
}

/* A source's handlers hang from a separate entry, which is what libdispatch's tables list. The
 * entry's second word is the source's address, inverted. Some have links before them. */
static struct bp_node *source_of(struct bp_graph *graph, const struct bp_node *entry)
{
    enum { LINKS = 3 * sizeof(uintptr_t) };
    struct bp_node *source =
        bp_graph_node_at(graph, ~bp_node_word(graph, entry, sizeof(uintptr_t)));
    return source ? source
                  : bp_graph_node_at(graph, ~bp_node_word(graph, entry, LINKS + sizeof(uintptr_t)));
}

/* dispatch_after makes a source too. An entry starts with its type, and that with its name. */
static bool fires_once(struct bp_graph *graph, const struct bp_node *entry)
{
    const char *kind = bp_image_constant_text(
        graph->image, bp_image_word(graph->image, bp_node_word(graph, entry, 0)));
    return kind && strcmp(kind, "timer (after)") == 0;
}

static bool adopt(struct bp_graph *graph, struct bp_node *node, const void *type)
{
    node->traits |= BP_IS_LIBRARYS | ((const struct object_type *)type)->traits;
    for (struct bp_edge edge = bp_edges(graph, bp_node_index(graph, node));
         node->traits & BP_IS_HANDLE && bp_next_edge(graph, &edge);) {
        struct bp_node *entry = bp_node(graph, edge.to);
        if (entry->kind == BP_NODE_CHUNK && source_of(graph, entry) == node) {
            entry->traits |= BP_IS_LIBRARYS | BP_IS_REGISTRATION;
            entry->language = bp_language_number(&bp_dispatch_language);
            node->traits |= fires_once(graph, entry) ? BP_IS_PASSING : 0;
        }
    }
    return true;
}

static struct bp_node *hidden_target(struct bp_graph *graph, const struct bp_node *node)
{
    return node->traits & BP_IS_REGISTRATION ? source_of(graph, node) : NULL;
}

/* The top bits of its state count suspensions. */
static bool is_suspended(struct bp_graph *graph, const struct bp_node *queue)
{
    enum { STATE = 56, SUSPENSION_SHIFT = 57 };
    return bp_node_word(graph, queue, STATE) >> SUSPENSION_SHIFT;
}

static void describe(struct bp_graph *graph, const struct bp_node *node, size_t offset,
                     struct bp_step_description *step)
{
    enum { CONTEXT = 32 };
    const struct object_type *type =
        node->traits & BP_IS_REGISTRATION ? NULL : bp_type_of(graph, node);
    step->kind = BP_STEP_DISPATCH;
    const char *name = type ? type->name : "";
    if (type && type->family == QUEUE_FAMILY && is_suspended(graph, node))
        name = BP_SUSPENDED_QUEUE;
    (void)snprintf(step->type, sizeof step->type, "%s", name);
    (void)snprintf(step->field, sizeof step->field, "%s",
                   type && offset == CONTEXT ? ".context" : "");
}

const struct bp_language bp_dispatch_language = {
    .read_type = read_type, .adopt = adopt, .hidden_target = hidden_target, .describe = describe};

static bool is_cache(struct bp_image *image, uintptr_t first)
{
    int expected = 0;
    for (const struct continuation *entry = BP_IMAGE_AT(image, first, struct continuation); entry;
         entry = BP_IMAGE_AT(image, entry->next, struct continuation)) {
        if (entry->flags >= FLAG_LIMIT || !(entry->flags & IS_ALLOCATED) ||
            entry->cached_count < 1 || entry->cached_count > LARGEST_CACHE ||
            (expected && entry->cached_count != expected))
            return false;
        if (!(expected = entry->cached_count - 1))
            return !entry->next;
    }
    return false;
}

/* It has no symbol. It is the thread-local structure that starts with the thread's id. */
static uintptr_t find_cache(struct bp_image *image, const struct bp_image_thread *thread)
{
    size_t to_stack = thread->pointer - thread->stack.end;
    bool is_above = image->machine->has_locals_above_pointer;
    size_t reach = !is_above && to_stack < STATIC_TLS_SEARCH ? to_stack : STATIC_TLS_SEARCH;
    for (size_t distance = sizeof(struct thread_data); distance <= reach;
         distance += sizeof distance) {
        struct bp_range near = bp_thread_locals(image->machine, thread->pointer, distance);
        uintptr_t at = is_above ? near.end - sizeof(struct thread_data) : near.start;
        const struct thread_data *data = BP_IMAGE_AT(image, at, struct thread_data);
        if (!data)
            break;
        if (data->id == thread->id && is_cache(image, data->cache))
            return data->cache;
    }
    return 0;
}

/* A continuation goes into the cache just before it is run, so a busy thread may yet read that one.
 */
void bp_dispatch_drop_caches(struct bp_graph *graph)
{
    BP_EACH (const struct bp_image_thread, thread, graph->image->threads) {
        uintptr_t first = find_cache(graph->image, thread);
        bool is_busy = !thread->is_asleep && !thread->is_calling;
        for (uintptr_t entry = first, next; entry; entry = next) {
            next = bp_image_word(graph->image, entry + offsetof(struct continuation, next));
            if (is_busy && entry == first)
                continue;
            struct bp_node *node = bp_graph_node_at(graph, entry);
            if (node && node->kind == BP_NODE_CHUNK)
                node->kind = BP_NODE_FREED;
            bp_roots_exclude(graph, (struct bp_range){entry, entry + sizeof(struct continuation)});
        }
    }
}

struct account {
    struct bp_graph *graph;
    uint64_t taken, given_back;
    bool is_incomplete;
};

static bool is_call_from_dispatch(const struct bp_graph *graph, const struct bp_site_record *site)
{
    const struct bp_stack_record *stack = bp_find_record(graph, site->stack, BP_RECORD_STACK);
    const struct bp_frame_record *frame =
        stack ? bp_find_record(graph, stack->frame, BP_RECORD_FRAME) : NULL;
    const struct bp_module_record *module =
        frame ? bp_find_record(graph, frame->module, BP_RECORD_MODULE) : NULL;
    return !site->parent && module && bp_role_of_file(module->path) == BP_MODULE_DISPATCH;
}

static void add_line(bp_ref site, uint64_t count, void *argument)
{
    struct account *account = argument;
    const struct bp_site_record *record = bp_find_record(account->graph, site, BP_RECORD_SITE);
    if (!record)
        account->is_incomplete = true;
    else if (is_call_from_dispatch(account->graph, record))
        *(record->kind == BP_SITE_RELEASE ? &account->given_back : &account->taken) += count;
}

bool bp_dispatch_has_let_go(struct bp_graph *graph, const struct bp_node *target)
{
    if (target->kind != BP_NODE_BLOCK)
        return target->kind == BP_NODE_CELL;
    const struct bp_site_record *origin =
        bp_find_record(graph, bp_object_site(graph, target), BP_RECORD_SITE);
    struct account account = {.graph = graph};
    if (!origin || !bp_object_ledger(graph, target, add_line, &account))
        return false;
    /* If libdispatch made the block and it outlived a release, that first reference was handed to
     * the program, as dispatch_block_create does. */
    account.taken += !account.given_back && is_call_from_dispatch(graph, origin);
    return !account.is_incomplete && account.taken <= account.given_back;
}

/* Linked into the program, libdispatch cannot be told from the program's own code. */
bool bp_dispatch_is_worker_alone(const struct bp_image *image, const struct bp_image_thread *thread)
{
    bool is_worker = false;
    for (size_t i = 0; i < thread->frame_count; i++) {
        const struct bp_image_module *module =
            bp_image_module(image, bp_image_frames(image, thread)[i].value[BP_REGISTER_PC]);
        if (!module || module->role == BP_MODULE_PROGRAM || module->role == BP_MODULE_FOUNDATION ||
            module->role == BP_MODULE_OBJC)
            return false;
        is_worker |= module->role == BP_MODULE_DISPATCH;
    }
    return is_worker;
}
