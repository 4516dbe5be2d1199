#include "preload/tallies/trail.h"
#include "preload/host/symbols.h"

/* Callbacks that post one another in every order would otherwise make a site for each order. */
enum { MOST_TRAILS = 1 << 16 };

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

/* A library may call blocks and functions of its own from one place. `callee` may also be in a
 * function that the block jumped to, so only that case can be ruled out. */
static bool may_be_running(const struct bp_site_record *copy, bp_ref callee, bp_ref caller)
{
    const struct bp_literal_record *literal = bp_record_at(copy->literal);
    bp_ref module = module_of(stack_at(callee)->frame);
    return module == module_of(literal->invoke) || module != module_of(stack_at(caller)->frame);
}

/* A function that makes a block and calls it has queued nothing. A block that the same loop ran
 * earlier has. */
static bool was_queued(const struct bp_context *context, const struct bp_tally *origin,
                       bp_ref caller)
{
    bp_ref copy = bp_site_of(origin)->stack;
    return origin->maker != context->id || (copy != caller && leads_to(caller, copy)) ||
           !leads_to(stack_at(caller)->parent, copy);
}

/* The site that copied the block which `caller` called, if that was a queued one. */
static const struct bp_site_record *queued_site(struct bp_context *context,
                                                const struct bp_frame_walk *walk, bp_ref callee,
                                                bp_ref caller)
{
    uintptr_t slot = walk->sp - sizeof slot;
    const struct bp_runner *runner = bp_runner_at(context, slot);
    if (runner->slot != (uint32_t)slot ||
        bp_address_behind_stub(runner->return_address) != walk->pc + 1 ||
        !bp_record_is_own(runner->origin) || !bp_record_is_a(runner->origin, BP_RECORD_TALLY))
        return NULL;
    const struct bp_tally *origin = bp_record_at(runner->origin);
    const struct bp_site_record *site = bp_site_of(origin);
    bool is_queued = site->stack && site->literal && may_be_running(site, callee, caller) &&
                     was_queued(context, origin, caller);
    return is_queued ? site : NULL;
}

/* When work comes round to a stack that it has been at before, the trail is as it was then. */
static struct bp_trail_record extend(const struct bp_site_record *copy, bp_ref stack)
{
    bp_ref hops[1 + BP_MOST_HOPS] = {copy->stack};
    for (size_t hop = 0; hop < BP_MOST_HOPS; hop++)
        hops[hop + 1] = copy->queued_from.stacks[hop];
    size_t first = 0;
    for (size_t hop = 0; hop < BP_LENGTH(hops); hop++)
        first = hops[hop] == stack ? hop + 1 : first;
    struct bp_trail_record trail = {0};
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
    for (bp_ref callee = stack; context && callee && trails < MOST_TRAILS;) {
        bp_ref caller = bp_is_own_code(walk.pc) ? callee : stack_at(callee)->parent;
        if (!caller || !bp_walk_step(&walk))
            break;
        const struct bp_site_record *copy = queued_site(context, &walk, callee, caller);
        if (copy) {
            found.trail = extend(copy, stack);
            found.runner =
                (uint8_t)(bp_runner_at(context, walk.sp - sizeof walk.sp) - context->runners + 1);
        }
        callee = caller;
    }
    trails += found.runner != 0;
    return found;
}
