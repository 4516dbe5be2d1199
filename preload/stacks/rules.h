/* preload/stacks/rules.h: for each code address, one rule that says where the caller's frame is.
 * libunwind is asked once for each address. Any thread may look rules up, without a lock. */
#pragma once
#include "preload/base/map.h"

enum bp_rule_kind {
    BP_RULE_SP = 1,  /* the frame ends at sp + `offset` */
    BP_RULE_FP,      /* at fp + `offset` */
    BP_RULE_GUESS,   /* there is no table: try the frame pointer's convention */
    BP_RULE_REALIGN, /* at the address stored at fp + `offset`; `saved_fp` counts from fp */
    BP_RULE_SIGNAL,  /* sp, then pc, are stored at sp + `offset`; `saved_fp` counts from sp */
    BP_RULE_LAST,    /* no caller, or none that can be found */
};

union bp_rule {
    struct {
        int32_t offset;
        int16_t saved_fp; /* from the frame's end; 0 if the frame leaves fp alone */
        uint16_t kind;
    };
    uint64_t bits;
};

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
