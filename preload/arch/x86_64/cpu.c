#include "preload/arch/cpu.h"
#include "preload/arch/code.h"
#include "preload/arch/readable.h"
#include <errno.h>
#include <sys/mman.h>

enum { SYSCALL_SIZE = 2 };

void bp_registers_from_signal(const ucontext_t *context, struct bp_registers *registers)
{
    static const int places[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                 REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                 REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    *registers = (struct bp_registers){0};
    for (unsigned i = 0; i < BP_LENGTH(places); i++)
        registers->value[bp_register_index(&bp_x86_64, i)] =
            (uintptr_t)context->uc_mcontext.gregs[places[i]];
}

struct bp_range bp_vector_registers_in(const ucontext_t *context)
{
    const struct _libc_fpstate *state = context->uc_mcontext.fpregs;
    uintptr_t start = state ? (uintptr_t)state->_xmm : 0;
    return (struct bp_range){start, state ? start + sizeof state->_xmm : 0};
}

static bool is_syscall(uintptr_t pc)
{
    const uint8_t *code = (const uint8_t *)pc;
    return bp_is_readable(pc, SYSCALL_SIZE) && code[0] == 0x0f && code[1] == 0x05;
}

bool bp_call_was_interrupted(const ucontext_t *context)
{
    const greg_t *saved = context->uc_mcontext.gregs;
    return saved[REG_RAX] == -EINTR && is_syscall((uintptr_t)saved[REG_RIP] - SYSCALL_SIZE);
}

bool bp_call_will_restart(const ucontext_t *context)
{
    return is_syscall((uintptr_t)context->uc_mcontext.gregs[REG_RIP]);
}

void bp_call_again(ucontext_t *context, long number, long first_argument)
{
    (void)first_argument; /* still in its register */
    context->uc_mcontext.gregs[REG_RAX] = number;
    context->uc_mcontext.gregs[REG_RIP] -= SYSCALL_SIZE;
}

bool bp_follows_call_through(uintptr_t return_address, uint8_t offset)
{
    enum { SIZE = 3, CALL_WITH_SHORT_OFFSET = 0x50 };
    const uint8_t *call = (const uint8_t *)return_address - SIZE;
    return bp_is_readable((uintptr_t)call, SIZE) && call[0] == 0xff &&
           (call[1] & ~7) == CALL_WITH_SHORT_OFFSET && call[2] == offset;
}

bool bp_is_faulting_branch(uintptr_t pc)
{
    enum { NOTRACK = 0x3e, REX = 0x40, GROUP_5 = 0xff, CALL = 2, JUMP = 4 };
    const uint8_t *code = (const uint8_t *)pc;
    if (!bp_is_readable(pc, 4))
        return false;
    code += *code == NOTRACK;
    code += (*code & 0xf0) == REX;
    unsigned operation = code[1] >> 3 & 7;
    return code[0] == GROUP_5 && (operation == CALL || operation == JUMP);
}

int bp_code_protection(const struct bp_loaded_module *module)
{
    (void)module;
    return PROT_EXEC;
}

uintptr_t bp_without_unknown_rules(uintptr_t word, uintptr_t address, struct bp_range rules)
{
    (void)address, (void)rules;
    return word;
}

uintptr_t bp_function_called_before(uintptr_t return_address)
{
    (void)return_address;
    return 0;
}
