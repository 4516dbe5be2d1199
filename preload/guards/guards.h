/* preload/guards/guards.h: finds a module's invoke functions without symbols, and hooks their
 * entry. A literal's `invoke` pointer keeps its value, since libdispatch compares such pointers. */
#pragma once
#include "preload/arch/code.h"
#include "preload/base/map.h"

/* A function that refers to an invoke function, and so may build its literal. */
struct bp_builder {
    struct bp_range function;
    uintptr_t pc;
    struct bp_frame_slot slot; /* of the literal; none if it was not seen built in that frame */
    struct bp_builder *next;
};

struct bp_guard {
    uintptr_t resume; /* 0 if the function could not be hooked */
    uintptr_t function;
    uintptr_t global_literal;
    bool confirmed;      /* it has been called with a block whose `invoke` it is */
    bool returns_struct; /* so the block is its second argument */
    bool is_placed;      /* every builder puts the literal in its own frame */
    bool is_certain;     /* some literal is known to name it */
    uint32_t attempts;   /* to confirm it */
    struct bp_builder *builders;
    struct bp_guard *next;
};

extern BP_HIDDEN struct bp_map bp_guards;

/* Any thread may call this, without a lock. */
BP_INLINE struct bp_guard *bp_guard_for(uintptr_t function)
{
    return function ? bp_map_pointer(&bp_guards, function) : NULL;
}

struct bp_guard_counts {
    uint32_t guarded, unguarded;
};

/* Call exclusively, before the module's code runs. Adds to `counts`; without it, only reads the
 * code. */
void bp_guards_install(struct bp_module *module, struct bp_guard_counts *counts);
void bp_guards_forget(const struct bp_module *unloaded);
