#include "preload/arch/aarch64/instruction.h"
#include <string.h>

static uint32_t bits(uint32_t word, unsigned lowest, unsigned count)
{
    return word >> lowest & ((1U << count) - 1);
}

static int64_t signed_bits(uint32_t word, unsigned lowest, unsigned count)
{
    int64_t sign = (int64_t)1 << (count - 1);
    return (bits(word, lowest, count) ^ sign) - sign;
}

/* Where number 31 is not the stack pointer. */
static uint8_t data_register(uint32_t word, unsigned lowest, bool is_vector)
{
    uint32_t number = bits(word, lowest, 5);
    return (uint8_t)(is_vector ? BP_A64_VECTOR + number : number == 31 ? BP_A64_NONE : number);
}

static void decode_immediate(struct bp_a64_instruction *it, uint64_t address)
{
    uint32_t word = it->word;
    bool is_sum = (word & 0x3f800000) == 0x11000000;
    bool is_logic = (word & 0x1f800000) == 0x12000000 && bits(word, 29, 2) != 3;
    it->result = is_sum || is_logic ? (uint8_t)bits(word, 0, 5) : data_register(word, 0, false);
    if ((word & 0x1f000000) == 0x10000000) {
        uint64_t distance = (uint64_t)(signed_bits(word, 5, 19) * 4 + bits(word, 29, 2));
        it->target =
            word >> 31 ? (address / BP_A64_PAGE + distance) * BP_A64_PAGE : address + distance;
        /* To avoid the Cortex-A53's erratum 843419, linkers turn adrp into adr at a page's end. */
        bool was_page = it->target % BP_A64_PAGE == 0 && address % BP_A64_PAGE >= BP_A64_PAGE - 8;
        it->kind = word >> 31 || was_page ? BP_A64_PAGE_ADDRESS : BP_A64_ADDRESS;
    } else if (is_sum && word >> 31) {
        int32_t amount = (int32_t)(bits(word, 10, 12) << 12 * bits(word, 22, 1));
        it->kind = BP_A64_ADD;
        it->base = (uint8_t)bits(word, 5, 5);
        it->offset = bits(word, 30, 1) ? -amount : amount;
    }
}

static void decode_registers(struct bp_a64_instruction *it)
{
    uint32_t word = it->word;
    bool is_extended_sum = (word & 0x3f200000) == 0x0b200000;
    bool is_comparison = (word & 0x1fe00000) == 0x1a400000;
    if (!is_comparison)
        it->result = is_extended_sum ? (uint8_t)bits(word, 0, 5) : data_register(word, 0, false);
    if ((word & 0xffe0ffe0) == 0xaa0003e0) {
        it->kind = BP_A64_MOVE;
        it->base = data_register(word, 16, false);
    }
}

static void decode_vector(struct bp_a64_instruction *it)
{
    enum { TO_INTEGER = 1 << 0 | 1 << 1 | 1 << 4 | 1 << 5 | 1 << 6 };
    uint32_t word = it->word;
    bool is_conversion = (word & 0x5f20fc00) == 0x1e200000 || (word & 0x5f200000) == 0x1e000000;
    bool is_extraction = (word & 0xbfe0ec00) == 0x0e002c00;
    bool gives_integer = is_extraction || (is_conversion && TO_INTEGER >> bits(word, 16, 3) & 1);
    bool fills_high_word = (word & 0xfffffc00) == 0x4e181c00;
    if (!fills_high_word)
        it->result = data_register(word, 0, !gives_integer);
    if ((word & 0xfffefc00) == 0x9e660000) { /* fmov, between x and d */
        it->kind = BP_A64_MOVE;
        it->base = data_register(word, 5, gives_integer);
    }
}

/* `indexing` is 1 to step after the access, and 3 to step before it. */
static void set_access(struct bp_a64_instruction *it, bool is_load, unsigned size, int64_t offset,
                       unsigned indexing)
{
    it->kind = is_load ? BP_A64_LOAD : BP_A64_STORE;
    it->base = (uint8_t)bits(it->word, 5, 5);
    it->data[0] = data_register(it->word, 0, bits(it->word, 26, 1));
    it->size = (uint8_t)size;
    it->offset = indexing == 1 ? 0 : (int32_t)offset;
    it->step = indexing % 2 ? (int32_t)offset : 0;
}

static void decode_single_access(struct bp_a64_instruction *it)
{
    uint32_t word = it->word, operation = bits(word, 22, 2);
    bool is_vector = bits(word, 26, 1), is_load = is_vector ? operation % 2 : operation != 0;
    unsigned size = is_vector && operation >= 2 ? 16 : 1U << (word >> 30);
    if (!is_vector && size == 8 && operation == 2 && (word & 0x01200c00) != 0x00200000)
        return; /* a prefetch */
    if (bits(word, 24, 1))
        set_access(it, is_load, size, (int64_t)bits(word, 10, 12) * size, 0);
    else if (!bits(word, 21, 1))
        set_access(it, is_load, size, signed_bits(word, 12, 9), bits(word, 10, 2));
    else if (is_load || !bits(word, 10, 2)) /* at a register's offset, or atomic */
        it->result = data_register(word, 0, is_vector);
}

static void decode_access(struct bp_a64_instruction *it, uint64_t address)
{
    uint32_t word = it->word, width = word >> 30;
    bool is_vector = bits(word, 26, 1), is_load = bits(word, 22, 1);
    if ((word & 0x3a000000) == 0x38000000) {
        decode_single_access(it);
    } else if ((word & 0x3a000000) == 0x28000000) { /* a pair */
        unsigned size = 4U << (is_vector ? width : width / 2);
        set_access(it, is_load, size, signed_bits(word, 15, 7) * size, bits(word, 23, 2));
        it->data[1] = data_register(word, 10, is_vector);
    } else if ((word & 0x3b000000) == 0x18000000 && width != 3) { /* a literal */
        set_access(it, true, 4U << (is_vector ? width : width % 2), 0, 0);
        it->base = BP_A64_NONE;
        it->target = address + (uint64_t)signed_bits(word, 5, 19) * BP_A64_SIZE;
    } else if (is_load) {
        it->result = data_register(word, 0, is_vector);
    } else if ((word & 0x3f000000) == 0x08000000) { /* an exclusive store's status */
        it->result = data_register(word, 16, false);
    }
}

static void set_branch(struct bp_a64_instruction *it, enum bp_a64_kind kind, uint64_t address,
                       int64_t instructions)
{
    it->kind = kind;
    it->target = address + (uint64_t)instructions * BP_A64_SIZE;
}

static void decode_control(struct bp_a64_instruction *it, uint64_t address)
{
    static const enum bp_a64_kind by_register[] = {BP_A64_JUMP_REGISTER, BP_A64_CALL_REGISTER,
                                                   BP_A64_RETURN, BP_A64_RETURN};
    uint32_t word = it->word;
    if ((word & 0x7c000000) == 0x14000000) {
        set_branch(it, word >> 31 ? BP_A64_CALL : BP_A64_JUMP, address, signed_bits(word, 0, 26));
    } else if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000) {
        set_branch(it, BP_A64_JUMP_IF, address, signed_bits(word, 5, 19));
    } else if ((word & 0x7e000000) == 0x36000000) {
        set_branch(it, BP_A64_JUMP_IF, address, signed_bits(word, 5, 14));
    } else if ((word & 0xfe000000) == 0xd6000000) {
        it->kind = by_register[bits(word, 21, 2)];
        it->base = data_register(word, 5, false);
    } else if ((word & 0xfff00000) == 0xd5300000) { /* mrs */
        it->result = data_register(word, 0, false);
    }
}

struct bp_a64_instruction bp_a64_at(const struct bp_a64_code *code, uint64_t address)
{
    struct bp_a64_instruction it = {
        .result = BP_A64_NONE, .base = BP_A64_NONE, .data = {BP_A64_NONE, BP_A64_NONE}};
    if (address % BP_A64_SIZE || !bp_within(&code->range, address) ||
        code->range.end - address < BP_A64_SIZE)
        return it;
    memcpy(&it.word, (const void *)(address + code->shift), sizeof it.word);
    it.kind = BP_A64_OTHER;
    uint32_t group = bits(it.word, 25, 4);
    if ((group & 0xe) == 0x8)
        decode_immediate(&it, address);
    else if ((group & 0xe) == 0xa)
        decode_control(&it, address);
    else if ((group & 0x5) == 0x4)
        decode_access(&it, address);
    else if ((group & 0x7) == 0x5)
        decode_registers(&it);
    else if ((group & 0x7) == 0x7)
        decode_vector(&it);
    return it;
}

bool bp_a64_writes(const struct bp_a64_instruction *instruction, unsigned number)
{
    if (bp_a64_is_call(instruction->kind))
        return number < BP_A64_FIRST_SAVED || number == BP_A64_LINK;
    return instruction->result == number || (instruction->step && instruction->base == number) ||
           (instruction->kind == BP_A64_LOAD &&
            (instruction->data[0] == number || instruction->data[1] == number));
}
