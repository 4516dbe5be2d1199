#include "preload/graph/objc.h"
#include "preload/graph/objc_classes.h"
#include "preload/graph/objc_tables.h"
#include <stdio.h>

/* An object's count comes before its `isa`: one word of it in libobjc2, and two in ObjFW and
 * gnustep-base. */
enum { LONGEST_PREFIX = 2 * sizeof(uintptr_t) };

struct instance {
    const struct bp_objc_class *class; /* NULL if it is none */
    size_t prefix;
};

static const void *read_type(struct bp_graph *graph, uintptr_t first_word)
{
    return graph->has_objc ? bp_objc_read_class(graph, first_word) : NULL;
}

/* The runtime's own tables hold classes too, but after a name or another class. */
static struct instance instance_in(struct bp_graph *graph, const struct bp_node *node)
{
    for (size_t prefix = sizeof(uintptr_t); prefix <= LONGEST_PREFIX; prefix += sizeof prefix) {
        const struct bp_objc_class *class =
            bp_type_at(graph, &bp_objc_language, bp_node_word(graph, node, prefix));
        if (class && class->size <= node->size - prefix &&
            !bp_image_module(graph->image, bp_node_word(graph, node, 0)))
            return (struct instance){class, prefix};
    }
    return (struct instance){0};
}

static void find_objects(struct bp_graph *graph)
{
    BP_EACH (const struct bp_image_module, module, graph->image->modules)
        graph->has_objc |= module->role == BP_MODULE_OBJC;
    if (!graph->has_objc)
        return;
    BP_EACH (struct bp_node, node, graph->nodes) {
        const struct bp_objc_class *class =
            node->kind == BP_NODE_CHUNK && !node->language ? instance_in(graph, node).class : NULL;
        if (class) {
            node->language = bp_language_number(&bp_objc_language);
            node->traits |= class->is_librarys ? BP_IS_LIBRARYS : 0;
        }
    }
    BP_EACH (const struct bp_image_module, module, graph->image->modules)
        if (module->role == BP_MODULE_OBJC)
            bp_objc_read_tables(graph, module);
}

static const struct bp_objc_ivar *ivar_at(struct instance instance, size_t offset)
{
    return instance.class ? bp_objc_ivar_at(instance.class, offset - instance.prefix) : NULL;
}

static enum bp_edge_strength hold(struct bp_graph *graph, const struct bp_edge *edge)
{
    const struct bp_node *node = bp_node(graph, edge->from);
    if (node->traits & BP_IS_WEAK)
        return BP_HOLDS_NOT;
    const struct bp_objc_ivar *ivar =
        ivar_at(instance_in(graph, node), bp_edge_offset(graph, edge));
    return ivar && ivar->is_unowned ? BP_HOLDS_NOT : BP_MAY_HOLD;
}

static void describe(struct bp_graph *graph, const struct bp_node *node, size_t offset,
                     struct bp_step_description *step)
{
    struct instance instance = instance_in(graph, node);
    if (!instance.class)
        return;
    step->kind = instance.class->is_librarys ? BP_STEP_LIBRARY_OBJECT : BP_STEP_OBJECT;
    (void)snprintf(step->type, sizeof step->type, "%s", instance.class->name);
    const struct bp_objc_ivar *ivar = ivar_at(instance, offset);
    if (ivar && ivar->name)
        (void)snprintf(step->field, sizeof step->field, ".%s", ivar->name);
}

const struct bp_language bp_objc_language = {
    .read_type = read_type, .find_objects = find_objects, .hold = hold, .describe = describe};
