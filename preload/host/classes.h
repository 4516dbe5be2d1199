/* preload/host/classes.h: the classes that a block's `isa` points at. They are the program's own:
 * an Objective-C runtime fills them in, and each private copy of a runtime has a set to itself.
 * Threads: any may ask. Add and forget exclusively. */
#pragma once
#include "preload/common/hints.h"

enum bp_class { BP_CLASS_STACK, BP_CLASS_GLOBAL, BP_CLASS_HEAP, BP_CLASS_NONE };

/* For the heap blocks that we make: the first one that the program has. */
extern BP_HIDDEN void *bp_heap_class;

/* Has bit `address / 32 % 64` set for each class, which rules out most other words. */
extern BP_HIDDEN uint64_t bp_class_filter;

enum bp_class bp_class_find(uintptr_t word);

BP_INLINE enum bp_class bp_class_of(const void *isa)
{
    bool may_be = bp_peek(bp_class_filter) >> ((uintptr_t)isa / 32 % 64) & 1;
    return may_be ? bp_class_find((uintptr_t)isa) : BP_CLASS_NONE;
}

/* The classes that the compiler gives a literal. */
BP_INLINE bool bp_is_literal_class(const void *isa)
{
    return bp_class_of(isa) <= BP_CLASS_GLOBAL;
}

void bp_class_add(uintptr_t address, enum bp_class kind);
void bp_classes_each(void (*visit)(uintptr_t address, void *), void *argument);
void bp_classes_forget(struct bp_range unloaded);
