/* The caller has saved its own return address a little way up the stack. A word is taken for that
 * if it follows a call of a function which calls the sleeper, and would save it just there. */
#include "preload/stacks/lost_link.h"
#include "preload/arch/code.h"
#include "preload/host/symbols.h"
#include "preload/stacks/unwinder.h"

enum { LARGEST_FRAME = 1024, SMALLEST_INSTRUCTION = 4 };

static bool leads_through(uintptr_t slot, const struct bp_position *sleeper,
                          const struct bp_range *stack)
{
    struct bp_frame_walk walk;
    bp_walk_start(&walk, sleeper, stack);
    walk.first_fp = bp_guess_frame_pointer(sleeper, stack);
    for (int frames = 0; frames < 2; frames++)
        if (!bp_walk_step(&walk))
            return false;
    return walk.return_slot == slot && !walk.doubtful;
}

/* Our wrappers, such as that of `syscall`, end in a jump to libc's function. */
static bool may_lead_to(uintptr_t called, uintptr_t leaf)
{
    return called == leaf || bp_is_own_code(called);
}

uintptr_t bp_guess_link(const struct bp_position *sleeper, const struct bp_range *stack)
{
    if (!bp_within(stack, sleeper->sp) || bp_rule_kind_at(sleeper->pc) != BP_RULE_LINK)
        return 0;
    uintptr_t leaf = bp_function_at(sleeper->pc).start;
    struct bp_position guess = *sleeper;
    for (uintptr_t slot = sleeper->sp; slot < sleeper->sp + LARGEST_FRAME && slot < stack->end;
         slot += sizeof slot) {
        uintptr_t word = bp_return_address_at(slot);
        if (!bp_function_at(word - 1).start)
            continue;
        struct bp_range caller = bp_function_at(bp_function_called_before(word));
        for (guess.link = caller.start + SMALLEST_INSTRUCTION; guess.link <= caller.end;
             guess.link += SMALLEST_INSTRUCTION)
            if (may_lead_to(bp_function_called_before(guess.link), leaf) &&
                leads_through(slot, &guess, stack))
                return guess.link;
    }
    return 0;
}
