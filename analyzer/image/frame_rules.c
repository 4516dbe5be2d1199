/* libdw gives each rule as a DWARF expression. The operations here are those that compilers, libc
 * and the preload's return stubs use. */
#include "analyzer/image/frame_rules.h"

#include <dwarf.h>

enum { DEEPEST = 16 };

struct evaluation {
    struct bp_image *image;
    const struct bp_registers *registers;
    uintptr_t frame_end, stack[DEEPEST];
    size_t depth;
    bool failed;
};

static void push(struct evaluation *run, uintptr_t value)
{
    run->failed |= run->depth == DEEPEST;
    if (!run->failed)
        run->stack[run->depth++] = value;
}

static uintptr_t pop(struct evaluation *run)
{
    run->failed |= !run->depth;
    return run->failed ? 0 : run->stack[--run->depth];
}

static uintptr_t register_value(struct evaluation *run, uint64_t number)
{
    const struct bp_machine *machine = run->image->machine;
    run->failed |= number >= machine->register_count;
    return run->failed ? 0 : run->registers->value[bp_register_index(machine, (unsigned)number)];
}

static uintptr_t combine(struct evaluation *run, unsigned operation)
{
    uintptr_t b = pop(run), a = pop(run);
    /* clang-format off */
    switch (operation) {
    case DW_OP_plus:  return a + b;
    case DW_OP_minus: return a - b;
    case DW_OP_mul:   return a * b;
    case DW_OP_and:   return a & b;
    case DW_OP_shl:   return a << b % 64;
    case DW_OP_eq:    return a == b;
    case DW_OP_ge:    return (intptr_t)a >= (intptr_t)b;
    default:          return run->failed = true;
    }
    /* clang-format on */
}

static uintptr_t result_of(struct evaluation *run, const Dwarf_Op *step)
{
    unsigned atom = step->atom;
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
        return atom - DW_OP_lit0;
    if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
        return step->number;
    if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
        return register_value(run, atom - DW_OP_breg0) + step->number;
    switch (atom) {
    case DW_OP_bregx:
        return register_value(run, step->number) + step->number2;
    case DW_OP_regx:
        return register_value(run, step->number);
    case DW_OP_call_frame_cfa:
        return run->frame_end;
    case DW_OP_plus_uconst:
        return pop(run) + step->number;
    case DW_OP_deref:
        return bp_image_word(run->image, pop(run));
    case DW_OP_dup:
        return run->depth ? run->stack[run->depth - 1] : pop(run);
    case DW_OP_stack_value:
        return pop(run);
    default:
        return combine(run, atom);
    }
}

/* 0 if it fails. */
static uintptr_t evaluate(struct evaluation run, const Dwarf_Op *steps, size_t count)
{
    for (size_t i = 0; i < count; i++)
        push(&run, result_of(&run, &steps[i]));
    return pop(&run);
}

static uintptr_t callers_value(const struct evaluation *run, Dwarf_Frame *rules, unsigned number)
{
    const struct bp_machine *machine = run->image->machine;
    Dwarf_Op room[3], *steps;
    size_t count;
    if (dwarf_frame_register(rules, (int)number, room, &steps, &count) != 0)
        return 0;
    if (!count && number == machine->stack_pointer)
        return run->frame_end;
    /* libdw calls a register undefined if the table does not name it, but only the return address
     * is ever meant to be. */
    if (!count)
        return steps && number == machine->return_address
                   ? 0
                   : run->registers->value[bp_register_index(machine, number)];
    uintptr_t result = evaluate(*run, steps, count);
    unsigned last = steps[count - 1].atom;
    return last == DW_OP_stack_value || last == DW_OP_regx ? result
                                                           : bp_image_word(run->image, result);
}

bool bp_follow_frame_rules(struct bp_image *image, Dwarf_Frame *rules,
                           const struct bp_registers *callee, struct bp_registers *caller)
{
    const struct bp_machine *machine = image->machine;
    struct evaluation run = {.image = image, .registers = callee};
    Dwarf_Op *steps;
    size_t count;
    bool is_signal = false;
    int return_address = dwarf_frame_info(rules, NULL, NULL, &is_signal);
    if (return_address < 0 || return_address >= machine->register_count ||
        dwarf_frame_cfa(rules, &steps, &count) != 0 ||
        !(run.frame_end = evaluate(run, steps, count)))
        return false;
    for (unsigned number = 0; number < machine->register_count; number++)
        caller->value[bp_register_index(machine, number)] = callers_value(&run, rules, number);
    caller->value[BP_REGISTER_PC] =
        caller->value[bp_register_index(machine, (unsigned)return_address)];
    caller->is_at_call = !is_signal;
    return true;
}
