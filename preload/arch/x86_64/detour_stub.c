#include "preload/arch/detour_stub.h"
#include "preload/arch/cpu.h"
#include "preload/arch/x86_64/decoder.h"
#include "preload/arch/x86_64/writer.h"
#include <sys/syscall.h>

enum { JUMP_SIZE = 5, LONGEST_FILLER = 15 };

/* The part of a function that the jump covers. */
struct prologue {
    uintptr_t start, end;
    bool only_pushes;
};

static void copy_instruction(struct bp_code_writer *writer,
                             const struct bp_instruction *instruction)
{
    const ZydisDecodedInstruction *decoded = &instruction->decoded;
    uint8_t *copy = writer->at;
    bp_put_code(writer, (const void *)instruction->address, decoded->length);
    if (decoded->attributes & ZYDIS_ATTRIB_IS_RELATIVE)
        bp_set_distance(writer, copy + decoded->raw.disp.offset,
                        instruction->next + (uintptr_t)decoded->raw.disp.value);
}

/* Exceptions and backtraces need the return address to lie in the function, so it is pushed by hand
 * and the call becomes a jump. A shadow stack would refuse the return. */
static void move_call(struct bp_code_writer *writer, const struct bp_instruction *call)
{
    enum { CALL_TO_JUMP = 0x30 /* flips operation 2 to 4 */, USES_INDEX_BYTE = 4 };
    const ZydisDecodedInstruction *decoded = &call->decoded;
    uint32_t low = (uint32_t)call->next, high = (uint32_t)(call->next >> 32);
    writer->failed |= bp_has_shadow_stack();
    BP_PUT(writer, 0x68); /* push $low */
    bp_put_code(writer, &low, sizeof low);
    BP_PUT(writer, 0xc7, 0x44, 0x24, 0x04); /* movl $high, 4(%rsp) */
    bp_put_code(writer, &high, sizeof high);
    if (bp_branch_target(call)) {
        bp_put_jump(writer, bp_branch_target(call));
        return;
    }
    uint8_t *copy = writer->at;
    copy_instruction(writer, call);
    copy[decoded->raw.modrm.offset] ^= CALL_TO_JUMP;
    writer->failed |= decoded->raw.modrm.rm == USES_INDEX_BYTE; /* it may be relative to rsp */
}

static void move_instruction(struct bp_code_writer *writer,
                             const struct bp_instruction *instruction)
{
    enum { SHORT_CONDITIONAL = 0x70, NEAR_CONDITIONAL = 0x80 };
    const ZydisDecodedInstruction *decoded = &instruction->decoded;
    uintptr_t target = bp_branch_target(instruction);
    unsigned family = decoded->opcode & 0xf0;
    if (decoded->mnemonic == ZYDIS_MNEMONIC_CALL) {
        move_call(writer, instruction);
    } else if (!target) {
        copy_instruction(writer, instruction);
        writer->failed |= decoded->mnemonic == ZYDIS_MNEMONIC_INT3; /* a debugger's breakpoint */
    } else if (decoded->mnemonic == ZYDIS_MNEMONIC_JMP) {
        bp_put_jump(writer, target);
    } else {
        BP_PUT(writer, 0x0f, NEAR_CONDITIONAL | (decoded->opcode & 0x0f));
        bp_put_distance(writer, target);
        writer->failed |= family != SHORT_CONDITIONAL && family != NEAR_CONDITIONAL;
    }
}

static bool is_padding(uintptr_t start, uintptr_t needed_end, uintptr_t room_end)
{
    struct bp_instruction filler;
    for (; start < needed_end; start = filler.next)
        if (!bp_decode(start, room_end, &filler) ||
            (filler.decoded.mnemonic != ZYDIS_MNEMONIC_NOP &&
             filler.decoded.mnemonic != ZYDIS_MNEMONIC_INT3))
            return false;
    return true;
}

static bool move_prologue(struct bp_code_writer *writer, struct bp_range function,
                          uintptr_t room_end, struct prologue *prologue)
{
    struct bp_instruction instruction;
    uintptr_t start = function.start, end = function.end;
    if (bp_decode(start, end, &instruction) &&
        instruction.decoded.mnemonic == ZYDIS_MNEMONIC_ENDBR64)
        start = instruction.next;
    *prologue = (struct prologue){start, start, true};
    while (prologue->end < start + JUMP_SIZE && prologue->end < end) {
        if (!bp_decode(prologue->end, end, &instruction) ||
            (instruction.decoded.mnemonic == ZYDIS_MNEMONIC_CALL &&
             instruction.next < start + JUMP_SIZE))
            return false;
        move_instruction(writer, &instruction);
        prologue->end = instruction.next;
        if (instruction.next < start + JUMP_SIZE)
            prologue->only_pushes &= instruction.decoded.mnemonic == ZYDIS_MNEMONIC_PUSH ||
                                     instruction.decoded.mnemonic == ZYDIS_MNEMONIC_MOV;
    }
    bp_put_jump(writer, prologue->end);
    return !writer->failed && is_padding(prologue->end, start + JUMP_SIZE, room_end);
}

/* A switch's table cannot be read, but it never leads into the middle of a frame's set-up. */
static bool is_branched_into(struct bp_range function, const struct prologue *prologue)
{
    enum { THROUGH_REGISTER = 3, USES_INDEX_BYTE = 4 };
    struct bp_range covered = {function.start, prologue->end};
    struct bp_instruction instruction;
    for (uintptr_t at = function.start; at < function.end; at = instruction.next) {
        if (!bp_decode(at, function.end, &instruction))
            return true;
        const ZydisDecodedInstruction *decoded = &instruction.decoded;
        uintptr_t target = bp_branch_target(&instruction);
        bool may_be_switch = decoded->mnemonic == ZYDIS_MNEMONIC_JMP && !target &&
                             (decoded->raw.modrm.mod == THROUGH_REGISTER ||
                              decoded->raw.modrm.rm == USES_INDEX_BYTE);
        if ((may_be_switch && !prologue->only_pushes && at >= prologue->end) ||
            (bp_within(&covered, target) && decoded->mnemonic != ZYDIS_MNEMONIC_CALL))
            return true;
    }
    return false;
}

/* Padding may give room for the jump too. */
static uintptr_t end_of_padding(const struct bp_loaded_module *module, struct bp_range function,
                                bp_function_finder *function_at)
{
    uintptr_t furthest = function.end + JUMP_SIZE + LONGEST_FILLER;
    if (function.end - function.start >= (size_t)2 * JUMP_SIZE ||
        !bp_module_holds(module, furthest, PF_X))
        return function.end;
    for (uintptr_t at = function.end; at < function.end + JUMP_SIZE; at++)
        if (function_at(at).start)
            return at;
    return furthest;
}

void bp_stub_write(struct bp_stub *stub, const struct bp_detour *detour,
                   const struct bp_loaded_module *module, bp_function_finder *function_at)
{
    uintptr_t room_end = end_of_padding(module, detour->function, function_at);
    struct bp_code_writer writer = {stub->code, false};
    struct prologue prologue;
    bp_put_far_jump(&writer, detour->replacement);
    uintptr_t resume = (uintptr_t)writer.at;
    if (move_prologue(&writer, detour->function, room_end, &prologue) &&
        !is_branched_into(detour->function, &prologue)) {
        stub->patch = prologue.start;
        stub->resume = resume;
    }
}

/* The stub is in reach, since its own jump back was. */
void bp_stub_connect(const struct bp_stub *stub, uintptr_t place)
{
    bp_put_jump(&(struct bp_code_writer){(uint8_t *)place, false}, (uintptr_t)stub->code);
}

uintptr_t bp_find_exit_call(struct bp_range code)
{
    /* mov $number, %eax; syscall */
    static const uint8_t call[] = {0xb8, SYS_exit_group, 0, 0, 0, 0x0f, 0x05};
    return (uintptr_t)memmem((void *)code.start, code.end - code.start, call, sizeof call);
}

void bp_exit_stub_write(struct bp_stub *stub, void (*replacement)(int status))
{
    struct bp_code_writer writer = {stub->code, false};
    BP_PUT(&writer, 0x48, 0x83, 0xe4, 0xf0, 0x6a, 0); /* and $-16, %rsp; push $0 */
    bp_put_far_jump(&writer, (void (*)(void))replacement);
}
