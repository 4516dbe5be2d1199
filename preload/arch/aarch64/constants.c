/* Follows the addresses that a function loads, and where it stores them. One literal may be reached
 * through both sp and the frame pointer, so once there is a frame pointer, sp counts from it. */
#include "preload/arch/aarch64/instruction.h"
#include "preload/arch/values.h"

enum { SP = BP_A64_SP, FP = BP_A64_FP, WORD = sizeof(uintptr_t) };

struct reader {
    struct bp_values values;
    uintptr_t pc;
    struct bp_value registers[BP_A64_NONE + 1]; /* of a vector, the low word */
    int64_t frame_size;

    /* Code after an epilogue is reached from before it, so what that reloads is undone. */
    struct bp_value before_reload[SP];
    uint32_t reloaded; /* since the last branch */
};

static struct bp_value plus(struct bp_value value, int32_t offset)
{
    value.constant += value.constant ? (uintptr_t)(intptr_t)offset : 0;
    value.slot.offset = (int32_t)((uint32_t)value.slot.offset + (uint32_t)offset);
    return value;
}

/* What lies past the function's own frame is another's, as in code that the compiler outlined. */
static struct bp_value address_in(const struct reader *reader, unsigned base, int32_t offset)
{
    struct bp_value address = plus(reader->registers[base], offset);
    if (address.slot.base == BP_SLOT_SP && address.slot.offset >= reader->frame_size)
        address.slot.base = BP_SLOT_ELSEWHERE;
    return address;
}

/* It rises only in an epilogue. */
static void move_sp(struct reader *reader, int32_t step)
{
    struct bp_value *sp = &reader->registers[SP];
    if (step < 0 && sp->slot.base == BP_SLOT_FP)
        *sp = plus(*sp, step);
    else if (step < 0)
        reader->frame_size -= step;
}

static void set_register(struct reader *reader, unsigned number, struct bp_value value)
{
    if (number == BP_A64_NONE)
        return;
    if (number == SP) /* realigned, or grown by a variable amount */
        value = (struct bp_value){.slot = {BP_SLOT_OTHER, 0}};
    else if (!value.slot.base && number < SP)
        value.slot = bp_unknown_pointer(&reader->values);
    reader->registers[number] = value;
}

static void add(struct reader *reader, const struct bp_a64_instruction *sum)
{
    struct bp_value *sp = &reader->registers[SP];
    if (sum->result == SP) {
        if (sum->base == SP)
            move_sp(reader, sum->offset);
    } else if (sum->result == FP && sum->base == SP && sp->slot.base == BP_SLOT_SP) {
        reader->registers[FP] = (struct bp_value){.slot = {BP_SLOT_FP, 0}};
        *sp = plus(reader->registers[FP], -sum->offset);
    } else {
        struct bp_value value = address_in(reader, sum->base, sum->offset);
        bp_visit_constant(&reader->values, value, reader->pc);
        bp_visit_address(&reader->values, value);
        set_register(reader, sum->result, value);
    }
}

static void load(struct reader *reader, const struct bp_a64_instruction *access, unsigned number,
                 struct bp_value address)
{
    if (access->base == SP && number >= BP_A64_FIRST_SAVED && number < SP &&
        !(reader->reloaded >> number & 1)) {
        reader->reloaded |= 1U << number;
        reader->before_reload[number] = reader->registers[number];
    }
    /* A vector may be a part of a header, with `invoke` in either word. */
    for (int32_t at = 0; at + WORD <= access->size; at += WORD)
        bp_visit_constant(&reader->values, bp_value_load(&reader->values, plus(address, at)),
                          reader->pc);
    set_register(reader, number,
                 access->size >= WORD ? bp_value_load(&reader->values, address)
                                      : (struct bp_value){0});
}

static void access_memory(struct reader *reader, const struct bp_a64_instruction *access)
{
    if (access->base == SP)
        move_sp(reader, access->step);
    int32_t offset = access->base == SP && access->step < 0 ? 0 : access->offset;
    struct bp_value address = access->base == BP_A64_NONE
                                  ? (struct bp_value){.constant = access->target}
                                  : address_in(reader, access->base, offset);
    if (access->step && access->base != SP)
        reader->registers[access->base] = plus(reader->registers[access->base], access->step);
    for (size_t i = 0; i < BP_LENGTH(access->data); i++, address = plus(address, access->size)) {
        if (access->data[i] == BP_A64_NONE)
            continue;
        if (access->kind == BP_A64_LOAD)
            load(reader, access, access->data[i], address);
        else if (access->size >= WORD)
            bp_value_store(&reader->values, address, reader->registers[access->data[i]],
                           reader->pc);
    }
}

static void branch(struct reader *reader, const struct bp_a64_instruction *instruction,
                   const struct bp_range *function)
{
    bool leaves = instruction->kind == BP_A64_RETURN || instruction->kind == BP_A64_JUMP_REGISTER ||
                  (instruction->kind == BP_A64_JUMP && !bp_within(function, instruction->target));
    for (unsigned i = 0; leaves && i < SP; i++)
        if (reader->reloaded >> i & 1)
            reader->registers[i] = reader->before_reload[i];
    reader->reloaded = 0;
    if (bp_a64_is_call(instruction->kind))
        set_register(reader, 0, (struct bp_value){0});
}

static void interpret(struct reader *reader, const struct bp_a64_instruction *instruction)
{
    struct bp_value value = {0};
    switch (instruction->kind) {
    case BP_A64_ADD:
        add(reader, instruction);
        return;
    case BP_A64_LOAD:
    case BP_A64_STORE:
        access_memory(reader, instruction);
        return;
    case BP_A64_MOVE:
        value = reader->registers[instruction->base];
        break;
    case BP_A64_ADDRESS:
        value.constant = instruction->target;
        bp_visit_constant(&reader->values, value, reader->pc);
        break;
    case BP_A64_PAGE_ADDRESS:
        value.constant = instruction->target;
        break;
    default:
        break;
    }
    set_register(reader, instruction->result, value);
}

void bp_code_visit(const struct bp_loaded_module *module, struct bp_range function,
                   const struct bp_code_visitor *visitor)
{
    const struct bp_a64_code code = {function, 0};
    struct reader reader = {
        .values = {.module = module, .visitor = visitor, .unknown_pointers = 1}};
    for (unsigned i = 0; i < SP; i++)
        set_register(&reader, i, (struct bp_value){0});
    reader.registers[SP].slot.base = BP_SLOT_SP;
    for (reader.pc = bp_round_up(function.start, BP_A64_SIZE); reader.pc < function.end;
         reader.pc += BP_A64_SIZE) {
        struct bp_a64_instruction instruction = bp_a64_at(&code, reader.pc);
        if (instruction.kind >= BP_A64_JUMP)
            branch(&reader, &instruction, &function);
        else
            interpret(&reader, &instruction);
    }
}

/* Clang saves registers at the top of a frame, and gcc below its variables. */
struct bp_frame_layout bp_code_frame_layout(struct bp_range function)
{
    const struct bp_a64_code code = {function, 0};
    size_t size = 0, saved = 0;
    for (uintptr_t at = function.start; at < function.end; at += BP_A64_SIZE) {
        struct bp_a64_instruction next = bp_a64_at(&code, at);
        if (bp_a64_is_call(next.kind))
            break;
        int32_t step = next.kind == BP_A64_ADD && next.result == SP ? next.offset : next.step;
        if (next.base == SP && step < 0)
            size += (size_t)-step;
        /* x19 to x28 and d8 to d15 may lie above the frame record. */
        enum { MOST_SAVED = 20 * WORD };
        size_t depth = size - (size_t)(next.step ? 0 : next.offset);
        if (next.kind == BP_A64_STORE && next.base == SP && next.data[1] == BP_A64_LINK &&
            depth <= MOST_SAVED)
            saved = depth;
    }
    return (struct bp_frame_layout){saved, size - saved};
}

/* The decoder is a part of this library. */
bool bp_decoder_load(void)
{
    return true;
}

bool bp_decoder_is_loaded(void)
{
    return true;
}
