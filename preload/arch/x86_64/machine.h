#pragma once
#include "preload/arch/machine.h"
#include <elf.h>

static const struct bp_machine bp_x86_64 = {
    .elf_number = EM_X86_64,
    .address_bits = 47,
    .red_zone = 128,
    .stack_alignment = 1,
    .register_count = 17,
    .frame_pointer = 6,
    .stack_pointer = 7,
    .program_counter = 16,
    .return_address = 16,
    .arguments = {5, 4},
    .callee_saved = 1 << 3 | 1 << 6 | 0xf << 12,
    .module_locals = 8,
    .descriptor_mark = {0, 0},
};
