#include "preload/arch/x86_64/stub.h"
#include "preload/arch/x86_64/decoder.h"
#include <string.h>

enum { JUMP = 0xe9, SHORT_JUMP = 0xeb };

void bp_guard_entry(void);

struct writer {
    uint8_t *at;
    bool failed;
};

/* The part of a function that the jump covers. */
struct prologue {
    uintptr_t start, end;
    bool only_pushes;
};

#define PUT(writer, ...)                                                                           \
    put(writer, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static void put(struct writer *writer, const void *bytes, size_t size)
{
    writer->at = mempcpy(writer->at, bytes, size);
}

static void set_distance(struct writer *writer, uint8_t *place, uintptr_t target)
{
    intptr_t distance = (intptr_t)(target - (uintptr_t)writer->at);
    int32_t narrow = (int32_t)distance;
    writer->failed |= narrow != distance;
    memcpy(place, &narrow, sizeof narrow);
}

static void put_distance(struct writer *writer, uintptr_t target)
{
    writer->at += sizeof(int32_t);
    set_distance(writer, writer->at - sizeof(int32_t), target);
}

static void put_jump(struct writer *writer, uintptr_t target)
{
    PUT(writer, JUMP);
    put_distance(writer, target);
}

static void put_far_jump(struct writer *writer, void (*target)(void))
{
    PUT(writer, 0xff, 0x25, 0, 0, 0, 0); /* jmp *0(%rip) */
    put(writer, &target, sizeof target);
}

/* A call and its return are always predicted, however many literals take turns. The word that the
 * call overwrites may be a dead block's last capture, so it is put back. */
static void put_guard_call(struct writer *writer, uintptr_t guard_entry)
{
    PUT(writer, 0x4c, 0x8b, 0x54, 0x24, 0xf8); /* mov -8(%rsp), %r10 */
    PUT(writer, 0xe8);
    put_distance(writer, guard_entry);
    PUT(writer, 0x4c, 0x89, 0x54, 0x24, 0xf8); /* mov %r10, -8(%rsp) */
}

static void copy_instruction(struct writer *writer, const struct bp_instruction *instruction)
{
    const ZydisDecodedInstruction *decoded = &instruction->decoded;
    uint8_t *copy = writer->at;
    put(writer, (const void *)instruction->address, decoded->length);
    if (decoded->attributes & ZYDIS_ATTRIB_IS_RELATIVE)
        set_distance(writer, copy + decoded->raw.disp.offset,
                     instruction->next + (uintptr_t)decoded->raw.disp.value);
}

/* Exceptions and backtraces need the return address to lie in the function, so it is pushed by hand
 * and the call becomes a jump. */
static void move_call(struct writer *writer, const struct bp_instruction *call)
{
    enum { CALL_TO_JUMP = 0x30 /* flips operation 2 to 4 */, USES_INDEX_BYTE = 4 };
    const ZydisDecodedInstruction *decoded = &call->decoded;
    uint32_t low = (uint32_t)call->next, high = (uint32_t)(call->next >> 32);
    PUT(writer, 0x68); /* push $low */
    put(writer, &low, sizeof low);
    PUT(writer, 0xc7, 0x44, 0x24, 0x04); /* movl $high, 4(%rsp) */
    put(writer, &high, sizeof high);
    if (bp_branch_target(call)) {
        put_jump(writer, bp_branch_target(call));
        return;
    }
    uint8_t *copy = writer->at;
    copy_instruction(writer, call);
    copy[decoded->raw.modrm.offset] ^= CALL_TO_JUMP;
    writer->failed |= decoded->raw.modrm.rm == USES_INDEX_BYTE; /* it may be relative to rsp */
}

static void move_instruction(struct writer *writer, const struct bp_instruction *instruction)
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
        put_jump(writer, target);
    } else {
        PUT(writer, 0x0f, NEAR_CONDITIONAL | (decoded->opcode & 0x0f));
        put_distance(writer, target);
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

static bool move_prologue(struct writer *writer, struct bp_range function, size_t size,
                          uintptr_t room_end, struct prologue *prologue)
{
    struct bp_instruction instruction;
    uintptr_t start = function.start, end = function.end;
    if (bp_decode(start, end, &instruction) &&
        instruction.decoded.mnemonic == ZYDIS_MNEMONIC_ENDBR64)
        start = instruction.next;
    *prologue = (struct prologue){start, start, true};
    while (prologue->end < start + size && prologue->end < end) {
        if (!bp_decode(prologue->end, end, &instruction) ||
            (instruction.decoded.mnemonic == ZYDIS_MNEMONIC_CALL &&
             instruction.next < start + size))
            return false;
        move_instruction(writer, &instruction);
        prologue->end = instruction.next;
        if (instruction.next < start + size)
            prologue->only_pushes &= instruction.decoded.mnemonic == ZYDIS_MNEMONIC_PUSH ||
                                     instruction.decoded.mnemonic == ZYDIS_MNEMONIC_MOV;
    }
    put_jump(writer, prologue->end);
    return !writer->failed && is_padding(prologue->end, start + size, room_end);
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

bool bp_stub_write(struct bp_stub *stub, const struct bp_detour *detour, size_t size,
                   uintptr_t room_end, const struct bp_stub *guard_entry)
{
    struct writer writer = {stub->code, false};
    struct prologue prologue;
    *stub = (struct bp_stub){.guard = detour->guard};
    if (detour->guard)
        put_guard_call(&writer, (uintptr_t)guard_entry->code);
    else if (detour->replacement)
        put_far_jump(&writer, detour->replacement);
    uintptr_t resume = (uintptr_t)writer.at;
    if (!move_prologue(&writer, detour->function, size, room_end, &prologue) ||
        is_branched_into(detour->function, &prologue))
        return false;
    stub->patch = (struct bp_range){prologue.start, prologue.start + size};
    stub->resume = resume;
    return true;
}

void bp_stub_write_guard_entry(struct bp_stub *stub)
{
    put_far_jump(&(struct writer){stub->code, false}, bp_guard_entry);
}

/* The stub is in reach, since its own jump back was. */
void bp_stub_connect(const struct bp_stub *stub)
{
    struct writer entry = {(uint8_t *)stub->patch.start, false},
                  relay = {(uint8_t *)stub->relay, false};
    put_jump(stub->relay ? &relay : &entry, (uintptr_t)stub->code);
    if (stub->relay)
        PUT(&entry, SHORT_JUMP, (uint8_t)(stub->relay - stub->patch.start - BP_SHORT_JUMP_SIZE));
}
