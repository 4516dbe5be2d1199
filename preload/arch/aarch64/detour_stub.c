#include "preload/arch/detour_stub.h"
#include "preload/arch/aarch64/writer.h"
#include <sys/syscall.h>

/* paciasp and pacibsp, which are landing pads too; and what turns either into its undoing. */
static const uint32_t sign_link = 0xd503233f, key_b = 0x40, authenticate = 0x80;

static bool is_breakpoint(uint32_t word)
{
    return (word & 0xffe0001f) == 0xd4200000;
}

/* The copy skips the jump back when it is taken. */
static void move_conditional_jump(struct bp_a64_writer *writer,
                                  const struct bp_a64_instruction *jump, uintptr_t next)
{
    bool tests_bit = (jump->word & 0x7e000000) == 0x36000000;
    bp_put(writer, (jump->word & ~((tests_bit ? 0x3fffU : 0x7ffffU) << 5)) | 2 << 5);
    bp_put_jump(writer, next);
    bp_put_jump(writer, jump->target);
}

static void move_instruction(struct bp_a64_writer *writer,
                             const struct bp_a64_instruction *instruction, uintptr_t next)
{
    if (instruction->kind == BP_A64_ADDRESS || instruction->kind == BP_A64_PAGE_ADDRESS) {
        bp_put_address(writer, instruction->result, instruction->target);
    } else if (instruction->kind == BP_A64_JUMP) {
        bp_put_jump(writer, instruction->target);
    } else if (instruction->kind == BP_A64_JUMP_IF) {
        move_conditional_jump(writer, instruction, next);
    } else {
        bp_put(writer, instruction->word);
        writer->failed |= !instruction->kind || instruction->target ||
                          instruction->kind == BP_A64_CALL_REGISTER ||
                          is_breakpoint(instruction->word);
    }
    bp_put_jump(writer, next);
}

static bool is_jumped_to(const struct bp_a64_code *function, uintptr_t patch)
{
    struct bp_range entry = {function->range.start, patch + BP_A64_SIZE};
    for (uintptr_t at = entry.start; at < function->range.end; at += BP_A64_SIZE) {
        struct bp_a64_instruction jump = bp_a64_at(function, at);
        if (bp_a64_is_direct_jump(jump.kind) && bp_within(&entry, jump.target))
            return true;
    }
    return false;
}

/* A function's landing pad has to stay where it is. */
void bp_stub_write(struct bp_stub *stub, const struct bp_detour *detour,
                   const struct bp_loaded_module *module, bp_function_finder *function_at)
{
    (void)module, (void)function_at;
    const struct bp_a64_code function = {detour->function, 0};
    struct bp_a64_writer writer = {(uintptr_t)stub->code, false};
    uint32_t first = bp_a64_at(&function, function.range.start).word;
    bool signs = (first & ~key_b) == sign_link;
    uintptr_t patch =
        function.range.start + (signs || bp_a64_is_landing_pad(first) ? BP_A64_SIZE : 0);
    if (signs)
        bp_put(&writer, first | authenticate);
    bp_put_far_jump(&writer, BP_A64_IP0, detour->replacement);
    uintptr_t resume = writer.at;
    if (signs)
        bp_put(&writer, first);
    struct bp_a64_instruction displaced = bp_a64_at(&function, patch);
    move_instruction(&writer, &displaced, patch + BP_A64_SIZE);
    if (!writer.failed && !is_jumped_to(&function, patch)) {
        stub->patch = patch;
        stub->resume = resume;
    }
}

void bp_stub_connect(const struct bp_stub *stub, uintptr_t place)
{
    bp_put_jump(&(struct bp_a64_writer){place, false}, (uintptr_t)stub->code);
    bp_flush_instruction(place);
}

uintptr_t bp_find_exit_call(struct bp_range code)
{
    const uint32_t load_number = 0xd2800008 | SYS_exit_group << 5; /* mov x8, #number */
    for (const uint32_t *at = (const void *)bp_round_up(code.start, BP_A64_SIZE);
         (uintptr_t)(at + 2) <= code.end; at++)
        if (at[0] == load_number && at[1] == BP_A64_SYSCALL)
            return (uintptr_t)at;
    return 0;
}

void bp_exit_stub_write(struct bp_stub *stub, void (*replacement)(int status))
{
    struct bp_a64_writer writer = {(uintptr_t)stub->code, false};
    bp_put(&writer, 0xd2800000 | BP_A64_LINK); /* mov x30, #0: there is no caller */
    bp_put_far_jump(&writer, BP_A64_IP0, (void (*)(void))replacement);
}
