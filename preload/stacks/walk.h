/* preload/stacks/walk.h: steps from a frame to its caller by the cached rules.
 * It reads only memory that is known to be mapped, so a broken chain ends only the walk. */
#pragma once
#include "preload/arch/return_stub.h"
#include "preload/stacks/rules.h"

/* A call of a hook. The return address is at `sp`, just below the caller's frame: where a call does
 * not put it there, the hook's entry does. */
struct bp_call {
    uintptr_t sp, fp;
};

struct bp_position {
    uintptr_t pc; /* inside the call instruction, or where a signal struck */
    uintptr_t sp; /* where the frame starts */
    uintptr_t fp;
    uintptr_t link; /* 0 unless the link register may hold the return address */
};

BP_INLINE struct bp_position bp_caller_of(struct bp_call call)
{
    return (struct bp_position){bp_return_address_at(call.sp) - 1, call.sp + sizeof call.sp,
                                call.fp, 0};
}

BP_INLINE struct bp_position bp_position_of(const struct bp_registers *registers)
{
    const uintptr_t *value = registers->value;
    return (struct bp_position){
        value[BP_REGISTER_PC], value[BP_REGISTER_SP], value[bp_own_machine.frame_pointer],
        bp_own_machine.has_link_register ? value[bp_own_machine.return_address] : 0};
}

struct bp_frame_walk {
    uintptr_t pc, sp;
    uintptr_t fp_slot; /* where its frame pointer is stored; 0 if that is unknown */
    uintptr_t first_fp;
    uintptr_t return_slot;   /* where the last step found `pc`; 0 for a register */
    uintptr_t link, link_sp; /* the link register, which holds only in the frame at `link_sp` */
    struct bp_range trusted; /* mapped for sure */
    uintptr_t used_fp_slot;  /* the one that the last step depended on, or 0 */
    bool irregular; /* a step did not follow from return addresses and frame pointers alone */
    bool doubtful;  /* a step guessed, or went to another stack */
};

/* The rest of `stack` is trusted if the walk starts in it. */
BP_INLINE void bp_walk_start(struct bp_frame_walk *walk, const struct bp_position *from,
                             const struct bp_range *stack)
{
    walk->pc = from->pc;
    walk->sp = walk->trusted.start = from->sp;
    walk->trusted.end = bp_within(stack, from->sp) ? stack->end : from->sp;
    walk->first_fp = from->fp;
    walk->fp_slot = (uintptr_t)&walk->first_fp;
    walk->irregular = walk->trusted.end == from->sp;
    walk->doubtful = false;
    if (bp_own_machine.has_link_register) {
        walk->link = from->link;
        walk->link_sp = from->sp;
    }
}

bool bp_walk_step_with_care(struct bp_frame_walk *walk, union bp_rule rule);

BP_INLINE bool bp_may_be_code(uintptr_t address)
{
    return address >= BP_SMALLEST_PAGE && !(address >> bp_own_machine.address_bits);
}

BP_INLINE bool bp_walk_arrive(struct bp_frame_walk *walk, union bp_rule rule, uintptr_t end)
{
    uintptr_t slot = end - bp_return_depth(rule), return_address = bp_return_address_at(slot);
    if (bp_unlikely(!bp_may_be_code(return_address))) {
        walk->irregular = true;
        return false;
    }
    if (rule.saved_fp)
        walk->fp_slot = bp_words_from(slot, rule.saved_fp);
    walk->return_slot = slot;
    walk->pc = return_address - 1;
    walk->sp = end;
    return true;
}

/* `rule` is that of `walk->pc`. Returns false, and stays where it is, at the last frame. */
BP_INLINE bool bp_walk_step_by(struct bp_frame_walk *walk, union bp_rule rule)
{
    uintptr_t end;
    walk->used_fp_slot = 0;
    if (bp_likely(rule.kind == BP_RULE_SP)) {
        end = bp_words_from(walk->sp, rule.offset);
    } else if (rule.kind == BP_RULE_FP && !walk->irregular && walk->fp_slot) {
        walk->used_fp_slot = walk->fp_slot;
        end = bp_words_from(bp_word_at(walk->fp_slot), rule.offset);
    } else {
        return rule.kind != BP_RULE_LAST && bp_walk_step_with_care(walk, rule);
    }
    if (bp_unlikely(end < walk->sp + bp_return_depth(rule) || end > walk->trusted.end ||
                    walk->irregular))
        return bp_walk_step_with_care(walk, rule);
    return bp_walk_arrive(walk, rule, end);
}

BP_INLINE bool bp_walk_step(struct bp_frame_walk *walk)
{
    return bp_walk_step_by(walk, bp_rule_for(walk->pc));
}

/* Where the current frame ends, whatever is stored there now. 0 unless its rule is a plain one. */
uintptr_t bp_walk_frame_end(const struct bp_frame_walk *walk);

/* Walks on, and says whether the chain is unbroken all the way to `base`. */
bool bp_walk_reaches(struct bp_frame_walk *walk, uintptr_t base);

/* A frame, as a walk found it. */
struct bp_stack_frame {
    uintptr_t pc;
    struct bp_range extent;
    uintptr_t return_slot; /* 0 if it has not saved its return address */
};

/* Walks on to the frame that holds `address`. False if the chain gives no sure answer. */
bool bp_walk_to_frame_holding(struct bp_frame_walk *walk, uintptr_t address,
                              struct bp_stack_frame *frame);

/* Where the frame that ends at `end` keeps its return address, for a position in or under that
 * frame. 0 if that is unknown. */
uintptr_t bp_return_slot_of(uintptr_t end, const struct bp_position *inside,
                            const struct bp_range *stack);

/* For a position at a function's first instruction. Its `pc` is 0 if there is no caller to read. */
struct bp_position bp_caller_at_entry(const struct bp_position *entry);

/* For a position whose frame pointer is lost. If a frame needs it before any has saved it, that
 * frame's set-up says where it points. A wrong guess leaves the chain broken. Call exclusively. */
uintptr_t bp_guess_frame_pointer(const struct bp_position *position, const struct bp_range *stack);
