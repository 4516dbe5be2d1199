/* preload/arch/aarch64/instruction.h: decodes the A64 instructions that make and move addresses,
 * and branch. Of any other it tells only which register is written. The encodings are those of the
 * Arm Architecture Reference Manual, C4. It runs on any processor: the analyzer uses it too. */
#pragma once
#include "preload/common/hints.h"

#define BP_A64_SYSCALL 0xd4000001U /* svc #0 */
#define BP_A64_NOP 0xd503201fU
#define BP_A64_CALL_PAD 0xd503245fU /* bti c */

enum {
    BP_A64_SIZE = 4,
    BP_A64_PAGE = 4096, /* of adrp, whatever the system's */

    BP_A64_IP0 = 16, /* a linker's stub may change these two on the way to any function */
    BP_A64_IP1 = 17,
    BP_A64_FIRST_SAVED = 19,
    BP_A64_FP = 29,
    BP_A64_LINK = 30,
    BP_A64_SP = 31,
    BP_A64_VECTOR = 32,
    BP_A64_NONE = 64, /* also the zero register */
};

enum bp_a64_kind {
    BP_A64_INVALID, /* there is no code there */
    BP_A64_OTHER,
    BP_A64_ADDRESS,      /* result = target */
    BP_A64_PAGE_ADDRESS, /* the same, to be completed by a later instruction */
    BP_A64_ADD,          /* result = base + offset */
    BP_A64_MOVE,         /* result = base */
    BP_A64_LOAD,         /* from base + offset, or from target if there is no base */
    BP_A64_STORE,
    BP_A64_JUMP, /* from here on, they are branches */
    BP_A64_JUMP_IF,
    BP_A64_CALL,
    BP_A64_JUMP_REGISTER, /* to base */
    BP_A64_CALL_REGISTER,
    BP_A64_RETURN,
};

struct bp_a64_instruction {
    enum bp_a64_kind kind;
    uint32_t word;
    uint8_t result, base;
    uint8_t data[2], size; /* the registers that are loaded or stored, and the bytes of each */
    int32_t offset;
    int32_t step; /* that a load or store then adds to its base */
    uint64_t target;
};

struct bp_a64_code {
    struct bp_range range;
    uintptr_t shift; /* added to an address, it gives where those bytes are for us */
};

struct bp_a64_instruction bp_a64_at(const struct bp_a64_code *code, uint64_t address);

BP_INLINE bool bp_a64_is_landing_pad(uint32_t word)
{
    return (word & ~0xc0U) == (BP_A64_CALL_PAD & ~0xc0U);
}

BP_INLINE bool bp_a64_is_call(enum bp_a64_kind kind)
{
    return kind == BP_A64_CALL || kind == BP_A64_CALL_REGISTER;
}

BP_INLINE bool bp_a64_is_direct_jump(enum bp_a64_kind kind)
{
    return kind == BP_A64_JUMP || kind == BP_A64_JUMP_IF;
}

bool bp_a64_writes(const struct bp_a64_instruction *instruction, unsigned number);
