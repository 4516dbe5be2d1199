/* preload/arch/x86_64/decoder.h: Zydis, loaded privately so that its names stay out of the
 * program's way. Only this folder uses it; the rest of the preload goes through arch/code.h. */
#pragma once
#include "preload/common/hints.h"
#include <Zydis/Decoder.h>

struct bp_instruction {
    uintptr_t address, next;
    ZydisDecodedInstruction decoded;
    ZydisDecoderContext context;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

/* Fills in all but the operands, which cost more than the rest. */
bool bp_decode(uintptr_t address, uintptr_t end, struct bp_instruction *instruction);
bool bp_decode_operands(struct bp_instruction *instruction);

/* Where a relative branch leads, or 0. */
uintptr_t bp_branch_target(const struct bp_instruction *instruction);
