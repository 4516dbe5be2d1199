#include "analyzer/symbols/arch/decoders.h"

#include <Zydis/Zydis.h>
#include <glib.h>

enum { CALL_OPCODE = 0xe8, CALL_BYTES = 5 };

struct instruction {
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static const uint8_t *bytes_at(const struct bp_code_segment *segment, uint64_t address)
{
    return segment->bytes + (address - segment->range.start);
}

static bool read_instruction(const struct bp_code_segment *segment, uint64_t address,
                             struct instruction *result)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return bp_within(&segment->range, address) &&
           ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes_at(segment, address),
                                               segment->range.end - address, &result->decoded,
                                               result->operands));
}

/* A distance from the end of its instruction, which it ends. */
static uint64_t target_before(const struct bp_code_segment *segment, uint64_t next)
{
    int32_t distance;
    memcpy(&distance, bytes_at(segment, next - sizeof distance), sizeof distance);
    return next + (uint64_t)(int64_t)GINT32_FROM_LE(distance);
}

static bool goes_through_invoke(const struct instruction *branch)
{
    const ZydisDecodedOperand *operand = branch->operands;
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
           operand->mem.index == ZYDIS_REGISTER_NONE && operand->mem.disp.value == BP_INVOKE_OFFSET;
}

static struct bp_decoded decode(const struct bp_code_segment *segment, uint64_t address)
{
    struct instruction jump;
    if (!read_instruction(segment, address, &jump))
        return (struct bp_decoded){0};
    ZydisInstructionCategory category = jump.decoded.meta.category;
    struct bp_decoded decoded = {.size = jump.decoded.length,
                                 .is_jump = category == ZYDIS_CATEGORY_UNCOND_BR ||
                                            category == ZYDIS_CATEGORY_COND_BR,
                                 .branch.kind = BP_BRANCH_UNKNOWN};
    ZyanU64 place = 0;
    if (!decoded.is_jump)
        return decoded;
    bool is_fixed =
        ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&jump.decoded, jump.operands, address, &place));
    if (is_fixed && jump.operands->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        decoded.branch = (struct bp_branch){BP_BRANCH_DIRECT, .target = place};
    else if (is_fixed)
        decoded.slot = place;
    else if (goes_through_invoke(&jump))
        decoded.branch.kind = BP_BRANCH_INVOKE;
    return decoded;
}

static struct bp_branch call_before(const struct bp_code_segment *segment, uint64_t return_address)
{
    if (return_address - segment->range.start >= CALL_BYTES &&
        *bytes_at(segment, return_address - CALL_BYTES) == CALL_OPCODE)
        return (struct bp_branch){BP_BRANCH_DIRECT,
                                  .target = target_before(segment, return_address)};
    /* Without its prefix, a block's call has three bytes, or four if it goes through r12. */
    for (size_t length = 3; length <= 4; length++) {
        struct instruction call;
        if (read_instruction(segment, return_address - length, &call) &&
            call.decoded.mnemonic == ZYDIS_MNEMONIC_CALL && call.decoded.length == length)
            return (struct bp_branch){.kind = goes_through_invoke(&call) ? BP_BRANCH_INVOKE
                                                                         : BP_BRANCH_UNKNOWN};
    }
    return (struct bp_branch){.kind = BP_BRANCH_UNKNOWN};
}

static uint64_t stub_jump(const struct bp_code_segment *segment, uint64_t address)
{
    struct instruction first;
    if (read_instruction(segment, address, &first) &&
        first.decoded.mnemonic == ZYDIS_MNEMONIC_ENDBR64)
        address += first.decoded.length;
    return read_instruction(segment, address, &first) &&
                   first.decoded.mnemonic == ZYDIS_MNEMONIC_JMP
               ? address
               : 0;
}

static uint64_t find_mention(const struct bp_code_segment *segment, struct bp_range range,
                             uint64_t function)
{
    enum { LEA_OPCODE = 0x8d, LEA_BYTES = 6, OPERAND_MASK = 0xc7, FROM_HERE = 0x05 };
    for (uint64_t at = range.start; at + LEA_BYTES <= range.end; at++) {
        const uint8_t *bytes = bytes_at(segment, at);
        if (bytes[0] == LEA_OPCODE && (bytes[1] & OPERAND_MASK) == FROM_HERE &&
            target_before(segment, at + LEA_BYTES) == function)
            return at;
    }
    return 0;
}

const struct bp_decoder bp_x86_64_decoder = {EM_X86_64, {R_X86_64_JUMP_SLOT, R_X86_64_GLOB_DAT},
                                             decode,    call_before,
                                             stub_jump, find_mention};
