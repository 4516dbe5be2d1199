#include "preload/escapes/crash.h"
#include "preload/arch/code.h"
#include "preload/base/readable.h"
#include "preload/escapes/misuse.h"
#include "preload/escapes/place.h"
#include "preload/stacks/unwinder.h"
#include "runtime/abi.h"

struct variable {
    struct bp_range frame;
    uintptr_t address;
    bool is_known;
};

static void compare_address(struct bp_frame_slot slot, void *argument)
{
    struct variable *variable = argument;
    uintptr_t fp = variable->frame.end - 2 * sizeof(uintptr_t);
    uintptr_t base = slot.base == BP_SLOT_FP ? fp : variable->frame.start;
    variable->is_known |= base + (uintptr_t)(intptr_t)slot.offset == variable->address;
}

/* A live structure with a bad function pointer in that position crashes in just the same way. */
static bool is_variable_of(const struct bp_frame *frame, uintptr_t address)
{
    struct variable variable = {frame->extent, address, false};
    struct bp_code_visitor visitor = {.address = compare_address, .argument = &variable};
    bp_code_visit(bp_module_at(frame->pc), bp_function_at(frame->pc), &visitor);
    return variable.is_known || !bp_decoder_is_loaded();
}

/* Finds the call that went through `target`. A jump to an impossible address faults before it is
 * taken; any other, after. */
static bool find_call(const struct bp_registers *registers, uintptr_t target,
                      struct bp_position *call)
{
    *call = bp_position_of(registers);
    if (target != call->pc)
        return target >> BP_ADDRESS_BITS && bp_is_indirect_branch(call->pc);
    if (!bp_is_readable(call->sp, sizeof call->sp))
        return false;
    *call = bp_caller_of((struct bp_call){call->sp, call->fp});
    return true;
}

static bool explain_call(const struct bp_registers *registers, const struct Block_layout *block)
{
    struct bp_position call;
    uintptr_t address = (uintptr_t)block;
    if (address % sizeof address || !bp_thread_holding(address) ||
        !bp_is_readable(address, sizeof *block) ||
        !find_call(registers, (uintptr_t)block->invoke, &call))
        return false;
    struct bp_place place = bp_place_of(address, &call, address);
    if (!place.evidence ||
        (place.evidence == BP_EVIDENCE_UNDER_FRAME && is_variable_of(&place.frame, address)))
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
    for (unsigned argument = 0; argument < 2; argument++)
        if (explain_call(&registers, (const void *)bp_argument_register(&registers, argument)))
            return;
    struct bp_position here = bp_position_of(&registers);
    bp_misuse_blame_crash(&here);
}
