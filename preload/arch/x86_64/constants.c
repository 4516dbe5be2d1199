/* Follows the addresses that a function loads, and where it stores them. */
#include "preload/arch/values.h"
#include "preload/arch/x86_64/decoder.h"

enum { GENERAL = 16, VECTOR = 16, SP = 4, FP = 5, NO_REGISTER = -1 };

struct reader {
    struct bp_values values;
    struct bp_instruction instruction;
    struct bp_value registers[GENERAL + VECTOR]; /* of a vector, the low word */
};

static int index_of(ZydisRegister name)
{
    if (name >= ZYDIS_REGISTER_RAX && name <= ZYDIS_REGISTER_R15)
        return (int)(name - ZYDIS_REGISTER_RAX);
    if (name >= ZYDIS_REGISTER_EAX && name <= ZYDIS_REGISTER_R15D)
        return (int)(name - ZYDIS_REGISTER_EAX);
    if (name >= ZYDIS_REGISTER_XMM0 && name <= ZYDIS_REGISTER_XMM15)
        return GENERAL + (int)(name - ZYDIS_REGISTER_XMM0);
    return NO_REGISTER;
}

static struct bp_value address_of(const struct reader *reader, const ZydisDecodedOperandMem *memory)
{
    struct bp_value address = {0};
    int base = index_of(memory->base);
    if (memory->index != ZYDIS_REGISTER_NONE || memory->segment == ZYDIS_REGISTER_FS)
        return address;
    if (memory->base == ZYDIS_REGISTER_RIP || memory->base == ZYDIS_REGISTER_NONE)
        address.constant =
            (memory->base ? reader->instruction.next : 0) + (uintptr_t)memory->disp.value;
    else if (base != NO_REGISTER && (address.slot = reader->registers[base].slot).base)
        address.slot.offset = (int32_t)(address.slot.offset + memory->disp.value);
    return address;
}

static struct bp_value value_of(const struct reader *reader, const ZydisDecodedOperand *source)
{
    if (source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return (struct bp_value){.constant = source->imm.value.u};
    if (source->type == ZYDIS_OPERAND_TYPE_REGISTER && index_of(source->reg.value) != NO_REGISTER)
        return reader->registers[index_of(source->reg.value)];
    if (source->type != ZYDIS_OPERAND_TYPE_MEMORY)
        return (struct bp_value){0};
    struct bp_value address = address_of(reader, &source->mem);
    return source->mem.type == ZYDIS_MEMOP_TYPE_AGEN ? address
                                                     : bp_value_load(&reader->values, address);
}

/* The operand whose low word ends up in the destination's, or NULL. */
static const ZydisDecodedOperand *low_word_source(const struct bp_instruction *instruction)
{
    switch (instruction->decoded.mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_LEA:
    case ZYDIS_MNEMONIC_MOVQ:
    case ZYDIS_MNEMONIC_MOVD:
    case ZYDIS_MNEMONIC_MOVAPS:
    case ZYDIS_MNEMONIC_MOVUPS:
    case ZYDIS_MNEMONIC_MOVDQA:
    case ZYDIS_MNEMONIC_MOVDQU:
    case ZYDIS_MNEMONIC_VMOVQ:
    case ZYDIS_MNEMONIC_VMOVAPS:
    case ZYDIS_MNEMONIC_VMOVUPS:
    case ZYDIS_MNEMONIC_VMOVDQA:
    case ZYDIS_MNEMONIC_VMOVDQU:
    case ZYDIS_MNEMONIC_VPUNPCKLQDQ:
    case ZYDIS_MNEMONIC_VMOVLHPS:
        return &instruction->operands[1];
    case ZYDIS_MNEMONIC_PUNPCKLQDQ:
    case ZYDIS_MNEMONIC_MOVLHPS:
        return &instruction->operands[0];
    default:
        return NULL;
    }
}

static void set_register(struct reader *reader, int index, struct bp_value value, bool copies_sp)
{
    if (index == NO_REGISTER || index == SP)
        return;
    if (copies_sp && index == FP)
        value.slot = (struct bp_frame_slot){BP_SLOT_FP, 0};
    else
        bp_visit_address(&reader->values, value);
    /* A frame that is both realigned and of variable size keeps its base in rbx. */
    if (copies_sp && reader->instruction.operands[0].reg.value == ZYDIS_REGISTER_RBX &&
        reader->registers[FP].slot.base == BP_SLOT_FP)
        value.slot.base = BP_SLOT_OTHER;
    if (!value.slot.base && index < GENERAL)
        value.slot = bp_unknown_pointer(&reader->values);
    reader->registers[index] = value;
}

/* A vector loaded from the module may be a whole header, with `invoke` in a later word. */
static void visit_later_words(const struct reader *reader, const ZydisDecodedOperand *source)
{
    uintptr_t start =
        source->type == ZYDIS_OPERAND_TYPE_MEMORY ? address_of(reader, &source->mem).constant : 0;
    for (size_t word = 1; start && word < source->size / 64U; word++) {
        struct bp_value address = {.constant = start + word * sizeof(uintptr_t)};
        bp_visit_constant(&reader->values, bp_value_load(&reader->values, address),
                          reader->instruction.address);
    }
}

static void interpret(struct reader *reader)
{
    struct bp_instruction *instruction = &reader->instruction;
    /* Code after an epilogue is reached from before it, so its pops are passed over. */
    if (instruction->decoded.mnemonic == ZYDIS_MNEMONIC_POP ||
        !instruction->decoded.operand_count_visible || !bp_decode_operands(instruction))
        return;
    const ZydisDecodedOperand *target = &instruction->operands[0],
                              *source = low_word_source(instruction);
    if (!(target->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
        return;
    struct bp_value value = source ? value_of(reader, source) : (struct bp_value){0};
    bool from_register = source && source->type == ZYDIS_OPERAND_TYPE_REGISTER;
    if (!from_register)
        bp_visit_constant(&reader->values, value, instruction->address);
    if (source && reader->values.visitor->constant)
        visit_later_words(reader, source);
    if (target->type == ZYDIS_OPERAND_TYPE_REGISTER)
        set_register(reader, index_of(target->reg.value), value,
                     from_register && source->reg.value == ZYDIS_REGISTER_RSP);
    else if (target->type == ZYDIS_OPERAND_TYPE_MEMORY && target->size >= 64)
        bp_value_store(&reader->values, address_of(reader, &target->mem), value,
                       instruction->address);
}

void bp_code_visit(const struct bp_loaded_module *module, struct bp_range function,
                   const struct bp_code_visitor *visitor)
{
    struct reader reader = {.values = {.module = module, .visitor = visitor}};
    for (int i = 0; i < GENERAL; i++)
        reader.registers[i].slot = bp_unknown_pointer(&reader.values);
    reader.registers[SP].slot.base = BP_SLOT_SP;
    for (uintptr_t at = function.start; bp_decode(at, function.end, &reader.instruction);
         at = reader.instruction.next)
        interpret(&reader);
}

struct bp_frame_layout bp_code_frame_layout(struct bp_range function)
{
    struct bp_instruction instruction;
    struct bp_frame_layout layout = {sizeof(uintptr_t), 0};
    for (uintptr_t at = function.start; bp_decode(at, function.end, &instruction);
         at = instruction.next) {
        ZydisMnemonic mnemonic = instruction.decoded.mnemonic;
        if (mnemonic == ZYDIS_MNEMONIC_SUB && instruction.decoded.raw.modrm.rm == SP)
            layout.variables = instruction.decoded.raw.imm[0].value.u;
        if (mnemonic == ZYDIS_MNEMONIC_PUSH)
            layout.saved += sizeof(uintptr_t);
        else if (mnemonic != ZYDIS_MNEMONIC_ENDBR64 && mnemonic != ZYDIS_MNEMONIC_MOV)
            break;
    }
    return layout;
}
