#include "preload/escapes/crash.h"
#include "preload/arch/code.h"
#include "preload/arch/readable.h"
#include "preload/escapes/misuse.h"
#include "preload/escapes/place.h"
#include "preload/host/modules.h"
#include "preload/stacks/unwinder.h"
#include "runtime/abi.h"

struct variable {
    const struct bp_stack_frame *frame;
    uintptr_t address;
    bool is_known;
};

static void compare_address(struct bp_frame_slot slot, void *argument)
{
    struct variable *variable = argument;
    uintptr_t fp = variable->frame->return_slot - sizeof(uintptr_t);
    uintptr_t base = slot.base == BP_SLOT_FP ? fp : variable->frame->extent.start;
    variable->is_known |= base + (uintptr_t)(intptr_t)slot.offset == variable->address;
}

/* A live structure with a bad function pointer in that position crashes in just the same way. */
static bool is_variable_of(const struct bp_stack_frame *frame, uintptr_t address)
{
    struct variable variable = {frame, address, false};
    struct bp_code_visitor visitor = {.address = compare_address, .argument = &variable};
    bp_code_visit(bp_module_at(frame->pc), bp_function_at(frame->pc), &visitor);
    return variable.is_known || !bp_decoder_is_loaded();
}

static bool is_inside_function(uintptr_t address)
{
    struct bp_range function = bp_function_at(address);
    return function.start && function.start != address;
}

static bool is_return_slot(uintptr_t slot)
{
    return bp_is_readable(slot, sizeof slot) && is_inside_function(bp_return_address_at(slot));
}

static bool has_broken_stack(const struct bp_position *from)
{
    struct bp_frame_walk walk;
    bp_walk_start(&walk, from, &bp_own_stack.range);
    return bp_within(&bp_own_stack.range, from->sp) && !bp_walk_reaches(&walk, bp_own_stack.base);
}

/* Newer frames leave return addresses all over a dead header. A call through one runs the rest of
 * some function on the wrong frame, and crashes a few instructions later. By then it may have
 * popped anything into the frame pointer. */
static bool find_derailed_call(const struct bp_position *crash, struct bp_position *call)
{
    enum { NEARBY = 128 };
    for (uintptr_t distance = 0; distance <= NEARBY; distance += sizeof distance) {
        uintptr_t slots[] = {crash->sp - distance, crash->sp + distance};
        for (size_t i = 0; i < BP_LENGTH(slots); i++) {
            if (is_return_slot(slots[i]) &&
                bp_follows_call_through(bp_return_address_at(slots[i]),
                                        offsetof(struct Block_layout, invoke))) {
                *call = bp_caller_of((struct bp_call){slots[i], crash->fp});
                if (has_broken_stack(call))
                    call->fp = bp_guess_frame_pointer(call, &bp_own_stack.range);
                return true;
            }
        }
    }
    return false;
}

/* A jump to an impossible address may fault before it is taken; any other, after. Below the stack
 * pointer, the signal's own frame may have replaced the header. */
static bool find_faulting_call(const struct bp_position *crash, const struct Block_layout *block,
                               struct bp_position *call)
{
    uintptr_t target = (uintptr_t)block->invoke;
    bool is_below =
        bp_within(&bp_own_stack.range, (uintptr_t)block) && (uintptr_t)block < crash->sp;
    *call = *crash;
    if (bp_function_at(crash->pc).start && bp_is_faulting_branch(crash->pc))
        return is_below || target >> bp_own_machine.address_bits;
    bool has_arrived = !((target ^ crash->pc) & bp_address_mask(&bp_own_machine));
    if (!has_arrived && !(is_below && !bp_function_at(crash->pc).start))
        return false;
    *call = bp_caller_at_entry(crash);
    return call->pc && is_inside_function(call->pc + 1);
}

static bool explain_call(const struct bp_position *crash, const struct Block_layout *block)
{
    uintptr_t address = (uintptr_t)block;
    if (address % sizeof address || !bp_thread_holding(address) ||
        !bp_is_readable(address, sizeof *block))
        return false;
    struct bp_position call;
    struct bp_stack_spot place = {0};
    if (find_faulting_call(crash, block, &call))
        place = bp_place_of(address, &call, address);
    if (!place.evidence) {
        if ((address > crash->sp && !is_inside_function((uintptr_t)block->invoke)) ||
            !has_broken_stack(crash) || !find_derailed_call(crash, &call))
            return false;
        place = bp_place_of(address, &call, address);
    }
    if (place.evidence == BP_EVIDENCE_UNDER_FRAME && is_variable_of(&place.frame, address) &&
        !is_inside_function((uintptr_t)block->invoke))
        return false;
    struct bp_misuse_record misuse = {.kind = BP_MISUSE_STACK_ESCAPE,
                                      .use = BP_USE_INVOKE,
                                      .evidence = BP_EVIDENCE_OVERWRITTEN,
                                      .crashed = true};
    bp_misuse_add(&misuse, &call);
    return true;
}

void bp_explain_crash(const ucontext_t *context)
{
    struct bp_registers registers;
    bp_registers_from_signal(context, &registers);
    struct bp_position crash = bp_position_of(&registers);
    for (unsigned argument = 0; argument < 2; argument++)
        if (explain_call(&crash, (const void *)registers.value[bp_own_machine.arguments[argument]]))
            return;
    bp_misuse_blame_crash(&crash);
}
