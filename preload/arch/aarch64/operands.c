/* Finds the instructions that complete a given address, and makes them give another. */
#include "preload/arch/aarch64/flow.h"
#include "preload/arch/aarch64/writer.h"
#include "preload/arch/code.h"

/* Code that is compiled with -fpic reaches this much of the GOT from the table's first page. */
enum { SMALL_GOT = 32 << 10 };

/* The next instruction that makes an address, or loads from one near it; or the end. */
static uintptr_t next_relative(struct bp_range code, uintptr_t at)
{
    for (at = bp_round_up(at, BP_A64_SIZE); at + BP_A64_SIZE <= code.end; at += BP_A64_SIZE)
        if ((*(const uint32_t *)at & 0x13000000) == 0x10000000)
            return at;
    return code.end;
}

struct reference {
    uintptr_t target;
    bool is_found;
};

static void compare_value(uint64_t address, enum bp_a64_kind kind, uint64_t value, void *argument)
{
    (void)address, (void)kind;
    struct reference *reference = argument;
    reference->is_found |= value == reference->target;
}

void bp_code_each_reference(struct bp_range code, uintptr_t target,
                            void (*visit)(uintptr_t place, void *), void *argument)
{
    const struct bp_a64_code own = {code, 0};
    for (uintptr_t at = code.start; (at = next_relative(code, at)) < code.end; at += BP_A64_SIZE) {
        struct bp_a64_instruction instruction = bp_a64_at(&own, at);
        struct reference reference = {target, false};
        if (instruction.kind != BP_A64_PAGE_ADDRESS)
            reference.is_found = instruction.target == target;
        else if (target - instruction.target < SMALL_GOT)
            bp_a64_each_completion(&own, at, compare_value, &reference);
        if (reference.is_found)
            visit(at, argument);
    }
}

static void report(const struct bp_operand_search *wanted, struct bp_operand operand)
{
    if (!bp_within(&wanted->values, operand.value) || !wanted->is_wanted(operand.value))
        return;
    if (!wanted->function_at(operand.place).start)
        operand.kind = BP_OPERAND_UNREAD;
    wanted->visit(&operand, wanted->argument);
}

static void report_sum(uint64_t address, enum bp_a64_kind kind, uint64_t value, void *wanted)
{
    if (kind == BP_A64_ADD)
        report(wanted, (struct bp_operand){address, value, BP_OPERAND_RELATIVE});
}

/* The page went where it cannot be followed, so any sum in its function may complete it. */
static void report_possible_sums(const struct bp_operand_search *wanted, uintptr_t place,
                                 uintptr_t page)
{
    const struct bp_a64_code function = {wanted->function_at(place), 0};
    for (uintptr_t at = function.range.start; at < function.range.end; at += BP_A64_SIZE) {
        struct bp_a64_instruction sum = bp_a64_at(&function, at);
        if (sum.kind == BP_A64_ADD && sum.base < BP_A64_FP && (uint32_t)sum.offset < BP_A64_PAGE)
            report(wanted, (struct bp_operand){at, page + (uint32_t)sum.offset, BP_OPERAND_UNREAD});
    }
}

void bp_code_each_operand(struct bp_range code, const struct bp_operand_search *wanted)
{
    const struct bp_a64_code own = {code, 0};
    struct bp_range pages = {wanted->values.start & -(uintptr_t)BP_A64_PAGE, wanted->values.end};
    for (uintptr_t at = code.start; (at = next_relative(code, at)) < code.end; at += BP_A64_SIZE) {
        struct bp_a64_instruction instruction = bp_a64_at(&own, at);
        if (!bp_within(&pages, instruction.target))
            continue;
        if (instruction.kind == BP_A64_PAGE_ADDRESS &&
            !bp_a64_each_completion(&own, at, report_sum, (void *)wanted))
            report_possible_sums(wanted, at, instruction.target);
        /* Constants share the segment, and often look like adr. A linker's has a nop before it. */
        if (instruction.kind == BP_A64_ADDRESS && wanted->is_wanted(instruction.target) &&
            (wanted->function_at(at).start || bp_a64_at(&own, at - BP_A64_SIZE).word == BP_A64_NOP))
            report(wanted, (struct bp_operand){at, instruction.target, BP_OPERAND_RELATIVE});
    }
}

/* The page may serve several sums, so only the instruction that completes the address changes. */
const size_t bp_operand_room = 3 * (size_t)BP_A64_SIZE;

static unsigned result_of(uintptr_t place)
{
    return bp_a64_at(&(struct bp_a64_code){{place, place + BP_A64_SIZE}, 0}, place).result;
}

void bp_operand_prepare(const struct bp_operand *operand, uintptr_t value, uintptr_t room)
{
    struct bp_a64_writer writer = {room, false};
    bp_put_address(&writer, result_of(operand->place), value);
    bp_put_jump(&writer, operand->place + BP_A64_SIZE);
}

void bp_operand_set(const struct bp_operand *operand, uintptr_t value, uintptr_t room)
{
    struct bp_a64_writer writer = {operand->place, false};
    intptr_t distance = (intptr_t)(value - operand->place);
    if (bp_fits_bits(distance, BP_A64_ADDRESS_BITS))
        bp_put_relative(&writer, result_of(room), distance, false);
    else
        bp_put_jump(&writer, room);
    bp_flush_instruction(operand->place);
}
