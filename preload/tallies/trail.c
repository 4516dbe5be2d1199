#include "preload/tallies/trail.h"
#include "preload/guards/guards.h"
#include "preload/host/symbols.h"
#include "preload/stacks/unwinder.h"
#include "preload/tallies/catalog.h"

/* Callbacks that post one another in every order would otherwise make a site for each order. */
enum { MOST_TRAILS = 1 << 16 };

/* From one frame to the next one out. Each is also known by the stack that ends in it. */
struct step {
    bp_ref callee, caller;
    uintptr_t callee_pc, slot, return_address;
    uintptr_t saved_address; /* as the callee has it, which may be a stub's */
};

static const struct bp_stack_record *stack_at(bp_ref stack)
{
    return bp_record_at(stack);
}

static bp_ref module_of(bp_ref frame)
{
    return ((const struct bp_frame_record *)bp_record_at(frame))->module;
}

static bool leads_to(bp_ref outer, bp_ref stack)
{
    while (stack > outer)
        stack = stack_at(stack)->parent;
    return stack == outer;
}

/* Stack blocks and plain functions leave no word, and may be called from the same place. The callee
 * may also be a function that the block jumped to, so only two cases can be ruled out: it is
 * another block's function, or it is in a library together with its caller. */
static bool may_be_running(const struct bp_site_record *copy, const struct step *step)
{
    const struct bp_literal_record *literal = bp_record_at(copy->literal);
    const struct bp_guard *guard = bp_guard_for(bp_function_at(step->callee_pc).start);
    if (guard)
        return bp_catalog_frame(guard->function) == literal->invoke;
    bp_ref module = module_of(stack_at(step->callee)->frame);
    return module == module_of(literal->invoke) ||
           module != module_of(stack_at(step->caller)->frame);
}

/* On one thread, nothing was queued if the function that copied the block is still running, or the
 * one that calls it was running then. That is unless it was running another block from there. */
static bool was_queued(const struct bp_context *context, const struct bp_tally *origin,
                       bp_ref caller)
{
    bp_ref copy = bp_site_of(origin)->stack;
    return origin->maker != context->id || (copy != caller && leads_to(caller, copy)) ||
           !(leads_to(stack_at(copy)->parent, caller) || leads_to(stack_at(caller)->parent, copy));
}

/* The site that copied the block which was called at this step, if that was a queued one. */
static const struct bp_site_record *queued_site(struct bp_context *context, const struct step *step)
{
    const struct bp_runner *runner = bp_runner_at(context, step->slot);
    /* A block that a timed one jumps to finds the slot diverted already. */
    if ((runner->call != bp_call_mark(step->slot, step->return_address) &&
         runner->call != bp_call_mark(step->slot, step->saved_address)) ||
        !bp_record_is_own(runner->origin) || !bp_record_is_a(runner->origin, BP_RECORD_TALLY))
        return NULL;
    const struct bp_tally *origin = bp_record_at(runner->origin);
    const struct bp_site_record *site = bp_site_of(origin);
    bool is_queued = site->stack && site->literal && may_be_running(site, step) &&
                     was_queued(context, origin, step->caller);
    return is_queued ? site : NULL;
}

/* When work comes round to a stack that it has been at before, the trail is as it was then. */
static struct bp_hops_record extend(const struct bp_site_record *copy, bp_ref stack)
{
    bp_ref hops[1 + BP_MOST_HOPS] = {copy->stack};
    for (size_t hop = 0; hop < BP_MOST_HOPS; hop++)
        hops[hop + 1] = copy->queued_from.stacks[hop];
    size_t first = 0;
    for (size_t hop = 0; hop < BP_LENGTH(hops); hop++)
        first = hops[hop] == stack ? hop + 1 : first;
    struct bp_hops_record trail = {0};
    for (size_t hop = 0; hop < BP_MOST_HOPS && first + hop < BP_LENGTH(hops); hop++)
        trail.stacks[hop] = hops[first + hop];
    return trail;
}

struct bp_found_trail bp_trail_find(struct bp_context *context, const struct bp_position *from,
                                    bp_ref stack)
{
    static uint32_t trails;
    struct bp_found_trail found = {0};
    struct bp_frame_walk walk;
    bp_walk_start(&walk, from, &bp_own_stack.range);
    for (struct step step = {.callee = stack}; context && step.callee && trails < MOST_TRAILS;
         step.callee = step.caller) {
        step.callee_pc = walk.pc;
        step.caller = bp_is_own_code(walk.pc) ? step.callee : stack_at(step.callee)->parent;
        if (!step.caller || !bp_walk_step(&walk))
            break;
        step.slot = walk.sp - sizeof walk.sp;
        step.return_address = walk.pc + 1;
        step.saved_address =
            walk.return_slot ? bp_without_signature(bp_word_at(walk.return_slot)) : 0;
        const struct bp_site_record *copy = queued_site(context, &step);
        if (copy) {
            found.trail = extend(copy, stack);
            found.runner = (uint8_t)(bp_runner_at(context, step.slot) - context->runners + 1);
        }
    }
    trails += found.runner != 0;
    return found;
}
