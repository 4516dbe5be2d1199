/* Finds the operands in code that hold a given address. */
#include "preload/arch/code.h"
#include "preload/arch/x86_64/decoder.h"
#include <emmintrin.h>
#include <string.h>

enum { OPERAND = 4, STRETCH = 256, LEA = 0x8d, ADDRESSING = 0xc7, RELATIVE_TO_NEXT = 0x05 };

static uint32_t operand_at(uintptr_t place)
{
    uint32_t operand;
    memcpy(&operand, (const void *)place, sizeof operand);
    return operand;
}

/* Written so that the compiler turns it into vector code. */
static bool may_refer(uintptr_t stretch, uint32_t relative, uint32_t lowest, uint32_t span)
{
    uint32_t found = 0;
    for (uint32_t shift = 0; shift < OPERAND; shift++) {
        for (uint32_t i = 0; i < STRETCH / OPERAND; i++) {
            uint32_t operand = operand_at(stretch + shift + (size_t)OPERAND * i);
            found |= (operand + shift + OPERAND * i == relative) | (operand - lowest < span);
        }
    }
    return found;
}

/* A quicker test, which most stretches fail: an operand's upper half hardly changes along one. */
static bool has_upper_half(uintptr_t stretch, uint32_t operand)
{
    const uint8_t *bytes = (const void *)stretch;
    uint8_t third = (uint8_t)(operand >> 16), fourth = (uint8_t)(operand >> 24), found = 0;
    for (size_t i = 0; i < STRETCH; i++)
        found |= (bytes[i + 2] == third) & (bytes[i + 3] == fourth);
    return found;
}

static bool may_refer_to(uintptr_t stretch, uint32_t relative, uintptr_t target)
{
    bool fits_operand = target <= INT32_MAX;
    return ((uint16_t)relative < STRETCH || has_upper_half(stretch, relative) ||
            (fits_operand && has_upper_half(stretch, (uint32_t)target))) &&
           may_refer(stretch, relative, (uint32_t)target, fits_operand);
}

void bp_code_each_reference(struct bp_range code, uintptr_t target,
                            void (*visit)(uintptr_t place, void *), void *argument)
{
    bool fits_operand = target <= INT32_MAX;
    for (uintptr_t at = code.start; at + OPERAND <= code.end;) {
        uint32_t relative = (uint32_t)(target - at - OPERAND);
        if (at % STRETCH == 0 && at + STRETCH + OPERAND <= code.end &&
            !may_refer_to(at, relative, target)) {
            at += STRETCH;
            continue;
        }
        if (operand_at(at) == relative || (fits_operand && operand_at(at) == target))
            visit(at, argument);
        at++;
    }
}

struct search {
    const struct bp_operand_search *wanted;
    struct bp_range function;
    struct bp_instruction instruction; /* the last one decoded in it */
};

/* Bytes can look like an operand by chance. Places come in order, so each function is read once. */
static void confirm(struct search *search, struct bp_operand operand)
{
    struct bp_instruction *instruction = &search->instruction;
    const struct bp_operand_search *wanted = search->wanted;
    if (!bp_within(&wanted->values, operand.value) || !wanted->is_wanted(operand.value))
        return;
    if (!bp_within(&search->function, operand.place)) {
        search->function = wanted->function_at(operand.place);
        instruction->next = search->function.start;
    }
    while (instruction->next <= operand.place &&
           bp_decode(instruction->next, search->function.end, instruction))
        continue;
    const ZydisDecodedInstruction *decoded = &instruction->decoded;
    uintptr_t offset = operand.place - instruction->address;
    if (instruction->next <= operand.place)
        operand.kind = BP_OPERAND_UNREAD;
    else if (operand.kind == BP_OPERAND_RELATIVE
                 ? decoded->mnemonic != ZYDIS_MNEMONIC_LEA || offset != decoded->raw.disp.offset
                 : offset != decoded->raw.imm[0].offset || decoded->raw.imm[0].is_relative ||
                       decoded->raw.imm[0].value.u != operand.value)
        return;
    wanted->visit(&operand, wanted->argument);
}

static void try_relative(struct search *search, uintptr_t opcode)
{
    uintptr_t place = opcode + 2, next = place + OPERAND;
    confirm(search, (struct bp_operand){place, next + (uintptr_t)(int32_t)operand_at(place),
                                        BP_OPERAND_RELATIVE});
}

static void find_relative(struct search *search, struct bp_range code)
{
    uintptr_t at = code.start;
    for (; at + sizeof(__m128i) + 1 + OPERAND <= code.end; at += sizeof(__m128i)) {
        __m128i opcodes = _mm_loadu_si128((const void *)at);
        __m128i modes = _mm_loadu_si128((const void *)(at + 1)) & _mm_set1_epi8((char)ADDRESSING);
        for (unsigned found =
                 _mm_movemask_epi8(_mm_cmpeq_epi8(opcodes, _mm_set1_epi8((char)LEA)) &
                                   _mm_cmpeq_epi8(modes, _mm_set1_epi8(RELATIVE_TO_NEXT)));
             found; found &= found - 1)
            try_relative(search, at + __builtin_ctz(found));
    }
    for (const uint8_t *byte = (const void *)at; (uintptr_t)byte + 2 + OPERAND <= code.end; byte++)
        if (byte[0] == LEA && (byte[1] & ADDRESSING) == RELATIVE_TO_NEXT)
            try_relative(search, (uintptr_t)byte);
}

static void find_absolute(struct search *search, struct bp_range code)
{
    const struct bp_range *values = &search->wanted->values;
    for (uintptr_t at = code.start; at + OPERAND <= code.end; at++) {
        if (at % STRETCH == 0 && at + STRETCH + OPERAND <= code.end &&
            !may_refer(at, INT32_MAX, values->start, values->end - values->start))
            at += STRETCH - 1;
        else if (bp_within(values, operand_at(at)))
            confirm(search, (struct bp_operand){at, operand_at(at), BP_OPERAND_ABSOLUTE});
    }
}

void bp_code_each_operand(struct bp_range code, const struct bp_operand_search *wanted)
{
    find_relative(&(struct search){.wanted = wanted}, code);
    if (wanted->values.end <= INT32_MAX)
        find_absolute(&(struct search){.wanted = wanted}, code);
}

const size_t bp_operand_room = 0;

void bp_operand_prepare(const struct bp_operand *operand, uintptr_t value, uintptr_t room)
{
    (void)operand, (void)value, (void)room;
}

void bp_operand_set(const struct bp_operand *operand, uintptr_t value, uintptr_t room)
{
    (void)room;
    uint32_t changed = operand_at(operand->place) + (uint32_t)(value - operand->value);
    memcpy((void *)operand->place, &changed, sizeof changed);
}
