#include "preload/graph/objc_classes.h"
#include <string.h>

enum { DEEPEST_CLASS = 64, MOST_IVARS = 4096 };

/* Both layouts start so. */
struct class_head {
    uintptr_t metaclass, superclass, name, version, info, instance_size, ivars;
};

enum { LIBOBJC2_IS_META = 1, LIBOBJC2_OWNERSHIP = 3, LIBOBJC2_WEAK = 2 /* and 3 is unsafe */ };

struct libobjc2_ivar {
    uintptr_t name, type, offset_place;
    uint32_t size, flags;
};

enum { OLD_IS_CLASS = 1, OLD_IS_META = 2, OLD_IS_CLANGS = 0x10, OLD_STRONG_IVARS = 128 };

struct old_ivar {
    uintptr_t name, type;
    uint32_t offset;
};

static const struct class_head *class_at(struct bp_image *image, uintptr_t address)
{
    return BP_IMAGE_AT(image, address, struct class_head);
}

static bool has_old_layout(const struct class_head *class)
{
    return class->info & OLD_IS_CLASS;
}

static bool is_class(struct bp_image *image, const struct class_head *class)
{
    const struct class_head *meta = class ? class_at(image, class->metaclass) : NULL;
    const char *name = meta ? bp_image_constant_text(image, class->name) : NULL;
    const char *meta_name = name ? bp_image_constant_text(image, meta->name) : NULL;
    return meta_name && *name && strcmp(name, meta_name) == 0 &&
           meta->info & (has_old_layout(class) ? OLD_IS_META : LIBOBJC2_IS_META);
}

static const struct class_head *superclass_of(struct bp_image *image,
                                              const struct class_head *class)
{
    const struct class_head *super = class_at(image, class->superclass);
    return is_class(image, super) ? super : NULL;
}

static size_t ivar_count_of(struct bp_image *image, const struct class_head *class)
{
    uint32_t count = (uint32_t)bp_image_word(image, class->ivars);
    return count <= MOST_IVARS ? count : 0;
}

static struct bp_objc_ivar read_libobjc2_ivar(struct bp_image *image,
                                              const struct class_head *class, size_t index)
{
    size_t stride = bp_image_word(image, class->ivars + sizeof(uintptr_t));
    const struct libobjc2_ivar *ivar = BP_IMAGE_AT(
        image, class->ivars + 2 * sizeof(uintptr_t) + index * stride, struct libobjc2_ivar);
    const uint32_t *offset = ivar ? BP_IMAGE_AT(image, ivar->offset_place, uint32_t) : NULL;
    return offset ? (struct bp_objc_ivar){*offset, bp_image_constant_text(image, ivar->name),
                                          (ivar->flags & LIBOBJC2_OWNERSHIP) >= LIBOBJC2_WEAK}
                  : (struct bp_objc_ivar){0};
}

/* `strong` has its lowest bit set, and then one for each variable. Only ARC sets any of those, so
 * without one, an object that is not marked may yet be retained by hand. */
static bool is_left_out_by_arc(uintptr_t strong, size_t index)
{
    return strong & 1 && strong > 1 && index < 63 && !(strong >> (index + 1) & 1);
}

static struct bp_objc_ivar read_old_ivar(struct bp_image *image, uintptr_t address,
                                         const struct class_head *class, size_t index)
{
    const struct old_ivar *ivar = BP_IMAGE_AT(
        image, class->ivars + sizeof(uintptr_t) + index * sizeof *ivar, struct old_ivar);
    if (!ivar)
        return (struct bp_objc_ivar){0};
    const char *type = bp_image_constant_text(image, ivar->type);
    uintptr_t strong =
        class->info & OLD_IS_CLANGS ? bp_image_word(image, address + OLD_STRONG_IVARS) : 0;
    return (struct bp_objc_ivar){ivar->offset, bp_image_constant_text(image, ivar->name),
                                 type && *type == '@' && is_left_out_by_arc(strong, index)};
}

static bool is_private(const char *name)
{
    return strncmp(name, "GS", strlen("GS")) == 0 ||
           strncmp(name, "OFConcrete", strlen("OFConcrete")) == 0;
}

const struct bp_objc_class *bp_objc_read_class(struct bp_graph *graph, uintptr_t address)
{
    struct bp_image *image = graph->image;
    const struct class_head *lineage[DEEPEST_CLASS], *head = class_at(image, address);
    if (!is_class(image, head))
        return NULL;
    size_t depth = 0, room = 0;
    for (; head && depth < DEEPEST_CLASS; head = superclass_of(image, head))
        room += ivar_count_of(image, lineage[depth++] = head);
    struct bp_objc_class *class =
        bp_arena_take(&graph->memory, sizeof *class + room * sizeof *class->ivars);
    graph->failed |= !class;
    if (!class)
        return NULL;
    *class = (struct bp_objc_class){
        .name = bp_image_constant_text(image, lineage[0]->name),
        .size = lineage[0]->instance_size,
        .is_librarys = !bp_image_is_in(image, BP_MODULE_PROGRAM, lineage[0]->name)};
    for (size_t level = 0; level < depth; address = lineage[level++]->superclass) {
        head = lineage[level];
        if (class->is_librarys && is_private(class->name) && level + 1 < depth)
            class->name = bp_image_constant_text(image, head->name);
        for (size_t i = 0; i < ivar_count_of(image, head) && class->ivar_count < room; i++)
            class->ivars[class->ivar_count++] = has_old_layout(head)
                                                    ? read_old_ivar(image, address, head, i)
                                                    : read_libobjc2_ivar(image, head, i);
    }
    return class;
}

const struct bp_objc_ivar *bp_objc_ivar_at(const struct bp_objc_class *class, size_t offset)
{
    const struct bp_objc_ivar *found = NULL;
    for (const struct bp_objc_ivar *ivar = class->ivars;
         offset < class->size && ivar < class->ivars + class->ivar_count; ivar++)
        if (ivar->offset <= offset && (!found || ivar->offset > found->offset))
            found = ivar;
    return found;
}
