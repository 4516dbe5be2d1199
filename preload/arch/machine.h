/* preload/arch/machine.h: what differs between processors, as data. Code that may be looking at a
 * core file of another processor asks the image's machine; the rest asks `bp_own_machine`. */
#pragma once
#include "preload/common/hints.h"

enum {
    BP_SMALLEST_PAGE = 4096, /* mappings start and end at multiples of it. A page may be larger */
    BP_MOST_ADDRESS_BITS = 48,
    BP_MOST_VECTOR_WORDS = 64,
    /* The other registers are in DWARF's numbering, which libunwind shares. */
    BP_REGISTER_SP = 31,
    BP_REGISTER_PC = 32,
    BP_REGISTER_COUNT = 33,
};

struct bp_machine {
    uint16_t elf_number;
    uint8_t address_bits;
    uint8_t red_zone;        /* below the stack pointer, where a function may keep variables */
    uint8_t stack_alignment; /* that the stack pointer has at every instruction */

    /* Registers, by DWARF's numbers. */
    uint8_t register_count, frame_pointer, stack_pointer, program_counter, return_address;
    uint8_t arguments[2];
    uint32_t callee_saved;
    /* A call leaves its return address there, and the callee saves it anywhere in its frame, or not
     * at all. Otherwise the call pushes it, so it is the frame's top word. */
    bool has_link_register;

    /* Where no unwind table describes a signal's frame: the code that its handler returns to, and
     * how far above the stack pointer the registers then lie, in DWARF's order. */
    uint64_t signal_return_code;
    uint16_t signal_registers;

    /* A thread's variables lie on one side of its pointer, and glibc's descriptor on the other. */
    bool has_locals_above_pointer;
    uint8_t module_locals; /* from the thread pointer, to the list of each module's variables */
    struct {
        uint16_t place, target;
    } descriptor_mark; /* offsets of a word in the descriptor, and of what it always points to */
};

struct bp_registers {
    uintptr_t value[BP_REGISTER_COUNT];
    bool is_at_call; /* an unwinder found them, and not in a signal's frame */
};

/* NULL for one that is not known. */
const struct bp_machine *bp_machine_of(unsigned elf_number);

/* The place in `value` for DWARF's register `number`. */
BP_INLINE unsigned bp_register_index(const struct bp_machine *machine, unsigned number)
{
    if (number == machine->stack_pointer)
        return BP_REGISTER_SP;
    return number == machine->program_counter ? BP_REGISTER_PC : number;
}

BP_INLINE uintptr_t bp_address_mask(const struct bp_machine *machine)
{
    return ((uintptr_t)1 << machine->address_bits) - 1;
}

/* The `size` bytes beside a thread's pointer in which its variables start. */
BP_INLINE struct bp_range bp_thread_locals(const struct bp_machine *machine, uintptr_t pointer,
                                           size_t size)
{
    uintptr_t start = machine->has_locals_above_pointer ? pointer : pointer - size;
    return (struct bp_range){start, start + size};
}

/* Leaves only what a caller can rely on. */
void bp_registers_after_call(const struct bp_machine *machine, struct bp_registers *registers);

/* Completes the registers that an unwinder gave for the frame after `callee`. False if they lead
 * nowhere. The program counter of a call is moved back into that instruction. */
bool bp_registers_settle(const struct bp_machine *machine, const struct bp_registers *callee,
                         struct bp_registers *caller);

/* If the frame is a signal's and has no unwind table, gives the registers that it interrupted.
 * `read` gives 0 for a word that cannot be read. */
bool bp_leave_signal_frame(const struct bp_machine *machine, struct bp_registers *registers,
                           uintptr_t (*read)(void *argument, uintptr_t address), void *argument);
