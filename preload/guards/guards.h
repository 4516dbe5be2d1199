/* preload/guards/guards.h: the invoke functions of each module, and the stubs that guard them. */
#pragma once
#include "preload/arch/code.h"
#include "preload/base/map.h"
#include "preload/format/state_layout.h"

/* A function that refers to an invoke function, and so may build its literal. */
struct bp_builder {
    struct bp_range function;
    uintptr_t pc;
    struct bp_frame_slot slot; /* of the literal; none if it was not seen built in that frame */
    struct bp_builder *next;
};

struct bp_guard {
    uintptr_t invoke; /* what its blocks hold: a stub, or `function` if it is unguarded */
    uintptr_t function;
    uintptr_t global_literal;
    uintptr_t descriptor;    /* 0 if it was not seen */
    bool confirmed;          /* it has been called with a block whose `invoke` it is */
    bool returns_struct;     /* so the block is its second argument */
    bool is_placed;          /* every builder puts the literal in its own frame */
    bool is_shared;          /* its address is also in a place that cannot be changed */
    uint32_t attempts;       /* to confirm it */
    bp_ref last_global_copy; /* the tally that a global block's calls are put down to */
    struct bp_builder *builders;
    struct bp_guard *next;
};

extern BP_HIDDEN struct bp_map bp_guards;

/* By `invoke` or by `function`. Any thread may call this, without a lock. */
BP_INLINE struct bp_guard *bp_guard_for(uintptr_t address)
{
    return address ? bp_map_pointer(&bp_guards, address) : NULL;
}

/* The function that a block's `invoke` leads to. */
BP_INLINE uintptr_t bp_function_behind(uintptr_t invoke)
{
    const struct bp_guard *guard = bp_guard_for(invoke);
    return guard ? guard->function : invoke;
}

BP_INLINE bool bp_is_built_at(const struct bp_guard *guard, uintptr_t pc)
{
    for (const struct bp_builder *builder = guard->builders; builder; builder = builder->next)
        if (bp_within(&builder->function, pc))
            return true;
    return false;
}

/* Call these exclusively, the first two before the module's code runs. */

/* Fills in `module->guards`, without symbols. Returns how many more literals are built in code
 * that has no unwind table, and so cannot be read. */
uint32_t bp_guards_find(struct bp_loaded_module *module);

/* Points the module's literals at stubs. The functions themselves stay as they are, for their other
 * callers and for debuggers. Every use of a function's address changes alike, since programs
 * compare them; where that cannot be done, it is left unguarded. */
void bp_guards_install(struct bp_loaded_module *module);

void bp_guards_forget(const struct bp_loaded_module *unloaded);
