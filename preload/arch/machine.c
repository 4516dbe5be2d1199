#include "preload/arch/machine.h"
#include "preload/arch/aarch64/machine.h"
#include "preload/arch/x86_64/machine.h"

const struct bp_machine *bp_machine_of(unsigned elf_number)
{
    if (elf_number == bp_x86_64.elf_number)
        return &bp_x86_64;
    return elf_number == bp_aarch64.elf_number ? &bp_aarch64 : NULL;
}

void bp_registers_after_call(const struct bp_machine *machine, struct bp_registers *registers)
{
    for (unsigned i = 0; i < BP_REGISTER_SP; i++)
        if (!(machine->callee_saved >> i & 1))
            registers->value[i] = 0;
}

bool bp_registers_settle(const struct bp_machine *machine, const struct bp_registers *callee,
                         struct bp_registers *caller)
{
    uintptr_t *sp = &caller->value[BP_REGISTER_SP], *pc = &caller->value[BP_REGISTER_PC];
    *sp &= -(uintptr_t)machine->stack_alignment;
    if (!*pc)
        return false;
    *pc -= caller->is_at_call;
    if (caller->is_at_call)
        bp_registers_after_call(machine, caller);
    /* A function that keeps its return address in a register needs no frame. */
    return *sp > callee->value[BP_REGISTER_SP] ||
           (*sp == callee->value[BP_REGISTER_SP] && *pc != callee->value[BP_REGISTER_PC]);
}

bool bp_leave_signal_frame(const struct bp_machine *machine, struct bp_registers *registers,
                           uintptr_t (*read)(void *argument, uintptr_t address), void *argument)
{
    uintptr_t pc = registers->value[BP_REGISTER_PC];
    uintptr_t saved = registers->value[BP_REGISTER_SP] + machine->signal_registers;
    /* As a return address, it has been moved back by a byte. */
    if (!machine->signal_return_code || read(argument, pc + pc % 2) != machine->signal_return_code)
        return false;
    for (unsigned i = 0; i < machine->register_count; i++)
        registers->value[bp_register_index(machine, i)] = read(argument, saved + i * sizeof saved);
    registers->is_at_call = false;
    return true;
}
