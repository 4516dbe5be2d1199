#include "preload/graph/swift.h"
#include "preload/graph/objects.h"
#include "preload/graph/swift_types.h"
#include <stdio.h>
#include <string.h>

/* An object's second word, as in swift/shims/RefCount.h. Once it is weakly referred to, that word
 * leads to a side table, which has the object's address and its counts. */
enum {
    HEADER = 2 * sizeof(uintptr_t),
    UNOWNED_SHIFT = 1,
    UNOWNED_MASK = 0x7fffffff,
    DEINITING_BIT = 32,
    STRONG_SHIFT = 33,
    STRONG_MASK = 0x3fffffff,
    SLOW_BIT = 63,
    SIDE_TABLE_SHIFT = 3,
    COUNTS_IN_SIDE_TABLE = 16,
};

/* Of the storage of an array, and of a dictionary or a set. */
enum { COUNT = 16, ELEMENTS = 32, SCALE = 32, FIRST_ARRAY = 48 };

static struct bp_node *side_table_of(const struct bp_graph *graph, const struct bp_node *node)
{
    uintptr_t counts = bp_node_word(graph, node, sizeof counts);
    struct bp_node *table =
        counts >> SLOW_BIT ? bp_graph_node_at(graph, counts << SIDE_TABLE_SHIFT) : NULL;
    return table && bp_node_word(graph, table, 0) == node->start ? table : NULL;
}

static uintptr_t counts_of(const struct bp_graph *graph, const struct bp_node *node)
{
    const struct bp_node *table = side_table_of(graph, node);
    return table ? bp_node_word(graph, table, COUNTS_IN_SIDE_TABLE)
                 : bp_node_word(graph, node, sizeof(uintptr_t));
}

static const void *read_type(struct bp_graph *graph, uintptr_t first_word)
{
    return bp_swift_read_type(graph, first_word);
}

static bool is_among(const char *name, const char *const *names)
{
    while (*names && strcmp(name, *names) != 0)
        names++;
    return *names;
}

static unsigned traits_of(const struct bp_swift_type *type)
{
    static const char *const libraries[] = {
        "Swift",  "Dispatch", "_Concurrency",   "Synchronization",        "Observation",
        "XCTest", "Testing",  "CoreFoundation", "_FoundationCollections", "_StringProcessing",
        "__C",    NULL};
    static const char *const handles[] = {"Timer", "NSNotificationReceiver", NULL};
    static const char *const tables[] = {"RunLoop", "NotificationCenter", "__NSCFType", NULL};
    if (strncmp(type->module, "Foundation", strlen("Foundation")) != 0)
        return is_among(type->module, libraries) ? BP_IS_LIBRARYS : 0;
    return BP_IS_LIBRARYS | (is_among(type->name, handles) ? BP_IS_HANDLE : 0) |
           (is_among(type->name, tables) ? BP_IS_TABLE : 0) |
           (strcmp(type->name, "_NSNotificationObserverToken") ? 0 : BP_IS_TICKET);
}

static bool adopt(struct bp_graph *graph, struct bp_node *node, const void *known)
{
    const struct bp_swift_type *type = known;
    uintptr_t counts = counts_of(graph, node);
    if (node->size < type->size || !(counts >> UNOWNED_SHIFT & UNOWNED_MASK))
        return false;
    node->traits |= traits_of(type) | (counts >> DEINITING_BIT & 1 ? BP_IS_LIBRARYS : 0);
    struct bp_node *table = side_table_of(graph, node);
    if (table) {
        table->traits |= BP_IS_LIBRARYS | BP_IS_WEAK;
        table->language = bp_language_number(&bp_swift_language);
    }
    return true;
}

/* An object that is being destroyed, or that has unowned references, cannot be accounted for. */
static size_t references(struct bp_graph *graph, const struct bp_node *node)
{
    uintptr_t counts = counts_of(graph, node);
    bool is_plain = !(node->traits & BP_IS_WEAK) && !(counts >> SLOW_BIT) &&
                    !(counts >> DEINITING_BIT & 1) && (counts >> UNOWNED_SHIFT & UNOWNED_MASK) == 1;
    return is_plain ? (counts >> STRONG_SHIFT & STRONG_MASK) + 1 : 0;
}

/* A removed element stays in its storage until another takes its place. */
static enum bp_edge_strength hold_in_hash_table(struct bp_graph *graph, const struct bp_node *node,
                                                const struct bp_swift_type *type, size_t offset)
{
    size_t parts = type->layout == BP_SWIFT_DICTIONARY ? 2 : 1,
           scale = bp_node_word(graph, node, SCALE) & UINT8_MAX;
    size_t bitmap = FIRST_ARRAY + parts * sizeof(uintptr_t);
    for (size_t part = 0; part < parts && type->strides[part] && scale < BP_MOST_ADDRESS_BITS;
         part++) {
        uintptr_t first = bp_node_word(graph, node, FIRST_ARRAY + part * sizeof first);
        size_t bucket = (node->start + offset - first) / type->strides[part];
        if (first - node->start <= offset && !(bucket >> scale))
            return bp_node_word(graph, node, bitmap + bucket / 64 * sizeof first) >> bucket % 64 & 1
                       ? BP_HOLDS
                       : BP_HOLDS_NOT;
    }
    return offset < bitmap ? BP_HOLDS_NOT : BP_MAY_HOLD;
}

static enum bp_edge_strength hold_in_array(struct bp_graph *graph, const struct bp_node *node,
                                           const struct bp_swift_type *type, size_t offset)
{
    if (!type->strides[0])
        return BP_MAY_HOLD;
    return (offset - ELEMENTS) / type->strides[0] < bp_node_word(graph, node, COUNT) ? BP_HOLDS
                                                                                     : BP_HOLDS_NOT;
}

static enum bp_edge_strength hold(struct bp_graph *graph, const struct bp_edge *edge)
{
    const struct bp_node *node = bp_node(graph, edge->from);
    size_t offset = bp_edge_offset(graph, edge);
    if (node->traits & BP_IS_WEAK || offset < HEADER)
        return BP_HOLDS_NOT;
    const struct bp_swift_type *type = bp_type_of(graph, node);
    if (type->is_text)
        return BP_HOLDS_NOT;
    if (type->layout == BP_SWIFT_CONTEXT)
        return type->has_weak_captures ? BP_MAY_HOLD : BP_HOLDS;
    if (type->layout != BP_SWIFT_CLASS)
        return (type->layout == BP_SWIFT_ARRAY ? hold_in_array : hold_in_hash_table)(graph, node,
                                                                                     type, offset);
    const struct bp_swift_field *field = bp_swift_field_at(type, offset);
    if (field && field->is_unowned)
        return BP_HOLDS_NOT;
    return field && field->name && !field->is_unmanaged ? BP_HOLDS : BP_MAY_HOLD;
}

/* An async function is called through a record of its distance and its frame's size. */
static uintptr_t async_function_at(struct bp_image *image, uintptr_t address)
{
    enum { SMALLEST_FRAME = 16, LARGEST_FRAME = 16 * 1024 /* less than a pointer's upper half */ };
    const struct async_record {
        int32_t distance;
        uint32_t frame_size;
    } *record =
        bp_image_module(image, address) ? BP_IMAGE_AT(image, address, struct async_record) : NULL;
    return record && record->frame_size - SMALLEST_FRAME < LARGEST_FRAME
               ? address + (uintptr_t)(intptr_t)record->distance
               : 0;
}

/* A closure is a function and then its context. With one capture, that may be the object itself. */
static uintptr_t closure_of(struct bp_graph *graph, const struct bp_edge *edge)
{
    const struct bp_node *from = bp_node(graph, edge->from);
    size_t offset = bp_edge_offset(graph, edge);
    uintptr_t function = offset > HEADER && (from->language || from->kind == BP_NODE_BLOCK)
                             ? bp_node_word(graph, from, offset - sizeof function)
                             : 0;
    if (!bp_image_is_code(graph->image, function))
        function = async_function_at(graph->image, function);
    function =
        bp_image_is_code(graph->image, function) ? bp_function_through_stub(graph, function) : 0;
    return bp_image_module(graph->image, function) ? function : 0;
}

static void describe(struct bp_graph *graph, const struct bp_node *node, size_t offset,
                     struct bp_step_description *step)
{
    static const char lazy[] = "$__lazy_storage_$_";
    const struct bp_swift_type *type = node->traits & BP_IS_WEAK ? NULL : bp_type_of(graph, node);
    step->kind = !type || type->layout == BP_SWIFT_CONTEXT ? BP_STEP_CAPTURES
                 : type->layout != BP_SWIFT_CLASS          ? BP_STEP_COLLECTION
                 : traits_of(type) & BP_IS_LIBRARYS        ? BP_STEP_LIBRARY_OBJECT
                                                           : BP_STEP_OBJECT;
    (void)snprintf(step->type, sizeof step->type, "%s", type ? type->name : "");
    const struct bp_swift_field *field =
        type && type->layout == BP_SWIFT_CLASS ? bp_swift_field_at(type, offset) : NULL;
    if (field && field->name)
        (void)snprintf(step->field, sizeof step->field, ".%s",
                       field->name + (strncmp(field->name, lazy, strlen(lazy)) ? 0 : strlen(lazy)));
    else if (type && type->layout == BP_SWIFT_ARRAY && type->strides[0])
        (void)snprintf(step->field, sizeof step->field, "[%zu]",
                       (offset - ELEMENTS) / type->strides[0]);
}

const struct bp_language bp_swift_language = {.read_type = read_type,
                                              .adopt = adopt,
                                              .hold = hold,
                                              .references = references,
                                              .closure_of = closure_of,
                                              .describe = describe,
                                              .makes_types = true};
