/* preload/stacks/rules.h: for each code address, one rule that says where the caller's frame is.
 * libunwind is asked once for each address. Any thread may look rules up, without a lock. */
#pragma once
#include "preload/base/map.h"

enum bp_rule_kind {
    BP_RULE_SP = 1,  /* the frame ends at sp + `offset` */
    BP_RULE_FP,      /* at fp + `offset` */
    BP_RULE_GUESS,   /* there is no table: try the frame pointer's convention */
    BP_RULE_REALIGN, /* at the address stored at fp + `offset`; `saved_fp` counts from fp */
    BP_RULE_LINK,    /* at sp + `offset`, and the return address is still in the link register */
    /* sp, then pc, are stored at sp + `offset`. From there, `saved_fp` counts up, and
     * `return_depth` down to the link register. */
    BP_RULE_SIGNAL,
    BP_RULE_LAST, /* no caller, or none that can be found */
};

/* Distances are in words. */
union bp_rule {
    struct {
        unsigned kind : 3;
        int64_t saved_fp : 13;      /* from the return slot; 0 if the frame leaves fp alone */
        uint64_t return_depth : 24; /* of the return slot, below the frame's end */
        int64_t offset : 24;
    };
    uint64_t bits;
};

BP_INLINE uintptr_t bp_words_from(uintptr_t address, intptr_t words)
{
    return address + (uintptr_t)words * sizeof address;
}

/* In bytes. A constant where calls push. */
BP_INLINE size_t bp_return_depth(union bp_rule rule)
{
    return (bp_own_machine.has_link_register ? rule.return_depth : 1) * sizeof(uintptr_t);
}

extern BP_HIDDEN struct bp_map bp_rules;

union bp_rule bp_rule_learn(uintptr_t pc);

/* False for no function, and for a part that the compiler split off from one, which starts with the
 * frame already made. Two parts cannot be recognised as belonging together. */
bool bp_is_whole_function(struct bp_range function);

BP_INLINE union bp_rule bp_rule_for(uintptr_t pc)
{
    union bp_rule rule = {.bits = bp_map_get(&bp_rules, pc)};
    return bp_likely(rule.bits) ? rule : bp_rule_learn(pc);
}

BP_INLINE enum bp_rule_kind bp_rule_kind_at(uintptr_t pc)
{
    union bp_rule rule = bp_rule_for(pc);
    return rule.kind;
}
