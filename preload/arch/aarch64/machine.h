#pragma once
#include "preload/arch/machine.h"
#include <elf.h>

static const struct bp_machine bp_aarch64 = {
    .elf_number = EM_AARCH64,
    .address_bits = 48,
    .stack_alignment = 16,
    .register_count = 33,
    .frame_pointer = 29,
    .stack_pointer = 31,
    .program_counter = 32,
    .return_address = 30,
    .arguments = {0, 1},
    .callee_saved = 0x7ff << 19,
    .has_link_register = true,
    .signal_return_code = 0xd4000001d2801168, /* mov x8, #rt_sigreturn; svc #0 */
    .signal_registers = 128 + 176 + 8,        /* past siginfo, in ucontext, in sigcontext */
    .has_locals_above_pointer = true,
    .module_locals = 0,
    .descriptor_mark = {784, 272}, /* the first of its tables of keys, which is a part of it */
};
