#include "preload/hooks/objfw_methods.h"
#include "preload/hooks/host_runtime.h"
#include "preload/host/symbols.h"
#include <string.h>

/* As the compiler leaves it. The runtime later turns each name into a number. */
struct method_list {
    struct method_list *next;
    unsigned count;
    struct method {
        const char *name, *types;
        void (*function)(void);
    } methods[];
};

struct class_head {
    uintptr_t metaclass, superclass, name, version, info, instance_size, ivars;
    struct method_list *methods;
};

static void *retain(struct Block_layout *self)
{
    return bp_host_is_heap(self) ? _Block_copy(self) : self;
}

/* ARC sends this to stack blocks too, which is no mistake. */
static void release(struct Block_layout *self)
{
    if (bp_host_is_heap(self))
        _Block_release(self);
}

static bool replace(struct method_list *list, const char *name, void (*function)(void))
{
    for (struct method *method = list->methods; method < list->methods + list->count; method++) {
        if (bp_link_map_at((uintptr_t)method->name) && strcmp(method->name, name) == 0) {
            method->function = function;
            return true;
        }
    }
    return false;
}

bool bp_objfw_redirect_methods(const struct link_map *link_map)
{
    const struct class_head *class = (void *)bp_symbol_in(link_map, "_OBJC_CLASS_OFBlock").start;
    return !class ||
           (class->methods && replace(class->methods, "copy", (void (*)(void))_Block_copy) &&
            replace(class->methods, "retain", (void (*)(void))retain) &&
            replace(class->methods, "release", (void (*)(void))release));
}
