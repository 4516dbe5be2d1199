/* preload/arch/aarch64/writer.h: puts machine code where it will run. */
#pragma once
#include "preload/arch/aarch64/instruction.h"
#include <string.h>

struct bp_a64_writer {
    uintptr_t at;
    bool failed; /* something was out of reach */
};

static inline void bp_put(struct bp_a64_writer *writer, uint32_t instruction)
{
    memcpy((void *)writer->at, &instruction, sizeof instruction);
    writer->at += sizeof instruction;
}

static inline void bp_put_word(struct bp_a64_writer *writer, uintptr_t word)
{
    bp_put(writer, (uint32_t)word);
    bp_put(writer, (uint32_t)(word >> 32));
}

static inline bool bp_fits_bits(intptr_t value, unsigned count)
{
    return (uintptr_t)value + ((uintptr_t)1 << (count - 1)) < (uintptr_t)1 << count;
}

static inline uint32_t bp_field(struct bp_a64_writer *writer, intptr_t value, unsigned count)
{
    writer->failed |= !bp_fits_bits(value, count);
    return (uint32_t)value & ((1U << count) - 1);
}

/* In instructions. */
static inline uint32_t bp_distance(struct bp_a64_writer *writer, uintptr_t target, unsigned count)
{
    return bp_field(writer, (intptr_t)(target - writer->at) / BP_A64_SIZE, count);
}

static inline void bp_put_jump(struct bp_a64_writer *writer, uintptr_t target)
{
    bp_put(writer, 0x14000000 | bp_distance(writer, target, 26));
}

static inline void bp_put_add(struct bp_a64_writer *writer, unsigned number, uint32_t amount,
                              bool is_in_pages)
{
    writer->failed |= amount >= BP_A64_PAGE;
    bp_put(writer, 0x91000000 | (uint32_t)is_in_pages << 22 | amount << 10 | number << 5 | number);
}

enum { BP_A64_ADDRESS_BITS = 21 };

/* adr or adrp. */
static inline void bp_put_relative(struct bp_a64_writer *writer, unsigned number, intptr_t distance,
                                   bool is_in_pages)
{
    uint32_t field = bp_field(writer, distance, BP_A64_ADDRESS_BITS);
    bp_put(writer,
           0x10000000 | (uint32_t)is_in_pages << 31 | field % 4 << 29 | field / 4 << 5 | number);
}

static inline void bp_put_address(struct bp_a64_writer *writer, unsigned number, uintptr_t address)
{
    bp_put_relative(writer, number, (intptr_t)(address / BP_A64_PAGE - writer->at / BP_A64_PAGE),
                    true);
    bp_put_add(writer, number, address % BP_A64_PAGE, false);
}

/* ldr and br, and then the address. A landing pad for calls admits it from x16 or x17. */
static inline void bp_put_far_jump(struct bp_a64_writer *writer, unsigned number,
                                   void (*target)(void))
{
    bp_put(writer, 0x58000040 | number);
    bp_put(writer, 0xd61f0000 | number << 5);
    bp_put_word(writer, (uintptr_t)target);
}

/* Over one instruction of code that may have run already. */
static inline void bp_flush_instruction(uintptr_t place)
{
    __builtin___clear_cache((char *)place, (char *)place + BP_A64_SIZE);
}
