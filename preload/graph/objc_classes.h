/* preload/graph/objc_classes.h: what an Objective-C class says of its instances. All of it survives
 * `strip`. The layouts are libobjc2's, and the older one that ObjFW shares with gcc's runtime. */
#pragma once
#include "preload/graph/language.h"

struct bp_objc_ivar {
    size_t offset;    /* from the instance's `isa` */
    const char *name; /* or NULL */
    bool is_unowned;  /* __weak or __unsafe_unretained */
};

struct bp_objc_class {
    const char *name; /* for a library's private class, that of the public one above it */
    size_t size;
    bool is_librarys;
    size_t ivar_count;
    struct bp_objc_ivar ivars[]; /* its superclasses' too */
};

/* NULL unless a class is there. It lasts as long as the graph. */
const struct bp_objc_class *bp_objc_read_class(struct bp_graph *graph, uintptr_t address);

/* The instance variable that those bytes are part of, or NULL. */
const struct bp_objc_ivar *bp_objc_ivar_at(const struct bp_objc_class *class, size_t offset);
