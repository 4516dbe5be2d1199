#include "preload/arch/cpu.h"
#include "preload/arch/aarch64/flow.h"
#include "preload/arch/code.h"
#include "preload/arch/readable.h"
#include <errno.h>

void bp_registers_from_signal(const ucontext_t *context, struct bp_registers *registers)
{
    const mcontext_t *saved = &context->uc_mcontext;
    for (size_t i = 0; i < BP_LENGTH(saved->regs); i++)
        registers->value[i] = saved->regs[i];
    registers->value[BP_REGISTER_SP] = saved->sp;
    registers->value[BP_REGISTER_PC] = saved->pc;
    registers->is_at_call = false;
}

/* The kernel's first record: a mark, a size and two status words, then the registers. */
struct bp_range bp_vector_registers_in(const ucontext_t *context)
{
    enum { FPSIMD_MARK = 0x46508001, HEADER = 16, SIZE = 32 * 16 };
    uintptr_t record = (uintptr_t)context->uc_mcontext.__reserved;
    return (uint32_t)bp_word_at(record) == FPSIMD_MARK
               ? (struct bp_range){record + HEADER, record + HEADER + SIZE}
               : (struct bp_range){0};
}

static bool is_syscall(uintptr_t pc)
{
    return pc % BP_A64_SIZE == 0 && bp_is_readable(pc, BP_A64_SIZE) &&
           *(const uint32_t *)pc == BP_A64_SYSCALL;
}

bool bp_call_was_interrupted(const ucontext_t *context)
{
    const mcontext_t *saved = &context->uc_mcontext;
    return (long)saved->regs[0] == -EINTR && is_syscall(saved->pc - BP_A64_SIZE);
}

bool bp_call_will_restart(const ucontext_t *context)
{
    return is_syscall(context->uc_mcontext.pc);
}

void bp_call_again(ucontext_t *context, long number, long first_argument)
{
    (void)number; /* still in its register */
    context->uc_mcontext.regs[0] = (uintptr_t)first_argument;
    context->uc_mcontext.pc -= BP_A64_SIZE;
}

bool bp_follows_call_through(uintptr_t return_address, uint8_t offset)
{
    enum { CONTEXT = 64 };
    struct bp_a64_code code = {{return_address - CONTEXT, return_address}, 0};
    return bp_is_readable(code.range.start, CONTEXT) &&
           bp_a64_at(&code, return_address - BP_A64_SIZE).kind == BP_A64_CALL_REGISTER &&
           bp_a64_branches_through(&code, return_address - BP_A64_SIZE, offset);
}

bool bp_is_faulting_branch(uintptr_t pc)
{
    (void)pc;
    return false;
}

uintptr_t bp_function_called_before(uintptr_t return_address)
{
    const struct bp_a64_code code = {{0, UINTPTR_MAX}, 0};
    struct bp_a64_instruction call = bp_a64_at(&code, return_address - BP_A64_SIZE);
    if (call.kind != BP_A64_CALL || !bp_is_readable(call.target, 3 * (size_t)BP_A64_SIZE))
        return 0;
    bool has_pad = bp_a64_is_landing_pad(bp_a64_at(&code, call.target).word);
    uintptr_t start = call.target + (has_pad ? BP_A64_SIZE : 0);
    struct bp_a64_instruction page = bp_a64_at(&code, start),
                              load = bp_a64_at(&code, start + BP_A64_SIZE);
    uintptr_t slot = page.target + (uintptr_t)load.offset;
    bool is_stub = page.kind == BP_A64_PAGE_ADDRESS && page.result == BP_A64_IP0 &&
                   load.kind == BP_A64_LOAD && load.base == BP_A64_IP0 &&
                   bp_is_readable(slot, sizeof slot);
    return is_stub ? bp_word_at(slot) : call.target;
}
