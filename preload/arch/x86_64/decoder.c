#include "preload/arch/x86_64/decoder.h"
#include "preload/arch/code.h"
#include "preload/common/libraries.h"
#include <Zydis/Zydis.h>
#include <dlfcn.h>
#include <stdio.h>

static ZydisDecoder decoder;
static __typeof__(ZydisDecoderDecodeInstruction) *decode_instruction;
static __typeof__(ZydisDecoderDecodeOperands) *decode_operands;

bool bp_decoder_load(void)
{
    char name[32];
    (void)snprintf(name, sizeof name, "libZydis.so.%d.%d", (int)ZYDIS_VERSION_MAJOR(ZYDIS_VERSION),
                   (int)ZYDIS_VERSION_MINOR(ZYDIS_VERSION));
    void *library = bp_library_open(name, 0);
    __typeof__(ZydisDecoderInit) *init = library ? dlsym(library, "ZydisDecoderInit") : NULL;
    if (!init || !ZYAN_SUCCESS(init(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64)))
        return false;
    decode_instruction = dlsym(library, "ZydisDecoderDecodeInstruction");
    decode_operands = dlsym(library, "ZydisDecoderDecodeOperands");
    return bp_decoder_is_loaded();
}

bool bp_decoder_is_loaded(void)
{
    return decode_instruction && decode_operands;
}

bool bp_decode(uintptr_t address, uintptr_t end, struct bp_instruction *instruction)
{
    if (address >= end || !bp_decoder_is_loaded() ||
        !ZYAN_SUCCESS(decode_instruction(&decoder, &instruction->context, (const void *)address,
                                         end - address, &instruction->decoded)))
        return false;
    instruction->address = address;
    instruction->next = address + instruction->decoded.length;
    return true;
}

bool bp_decode_operands(struct bp_instruction *instruction)
{
    return ZYAN_SUCCESS(decode_operands(&decoder, &instruction->context, &instruction->decoded,
                                        instruction->operands,
                                        instruction->decoded.operand_count_visible));
}

uintptr_t bp_branch_target(const struct bp_instruction *instruction)
{
    const struct ZydisDecodedInstructionRawImm_ *immediate = &instruction->decoded.raw.imm[0];
    return immediate->is_relative ? instruction->next + immediate->value.u : 0;
}
