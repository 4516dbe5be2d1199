#include "preload/arch/guard_stub.h"
#include "preload/arch/x86_64/writer.h"

enum { FS = 0x64, CALL = 0xe8, FAR_JUMP_ROOM = 16 };

void bp_guard_entry(void), bp_nested_guard_entry(void);

static void put_scratch_operand(struct bp_code_writer *writer, int32_t field)
{
    int32_t offset = (int32_t)bp_guard_scratch_offset() + field;
    BP_PUT(writer, 0x25); /* no base and no index */
    bp_put_code(writer, &offset, sizeof offset);
}

static void put_set_busy(struct bp_code_writer *writer, bool is_busy)
{
    BP_PUT(writer, FS, 0xc6, 0x04);
    put_scratch_operand(writer, SCRATCH_IS_BUSY);
    BP_PUT(writer, is_busy);
}

static void put_save_r11(struct bp_code_writer *writer, int32_t field)
{
    BP_PUT(writer, FS, 0x4c, 0x89, 0x1c);
    put_scratch_operand(writer, field);
}

static void put_load_r11(struct bp_code_writer *writer, int32_t field)
{
    BP_PUT(writer, FS, 0x4c, 0x8b, 0x1c);
    put_scratch_operand(writer, field);
}

void bp_guard_stubs_start(struct bp_guard_stub *shared)
{
    bp_put_far_jump(&(struct bp_code_writer){shared->code, false}, bp_guard_entry);
    bp_put_far_jump(&(struct bp_code_writer){shared->code + FAR_JUMP_ROOM, false},
                    bp_nested_guard_entry);
}

/* A call and its return are always predicted, however many literals take turns. */
uintptr_t bp_guard_stub_write(struct bp_guard_stub *stub, const struct bp_guard_stub *shared,
                              void *guard, uintptr_t function)
{
    struct bp_code_writer writer = {stub->code, false};
    stub->guard = guard;
    BP_PUT(&writer, 0xf3, 0x0f, 0x1e, 0xfa); /* endbr64 */
    BP_PUT(&writer, FS, 0x80, 0x3c);         /* cmpb $0, is_busy */
    put_scratch_operand(&writer, SCRATCH_IS_BUSY);
    BP_PUT(&writer, 0, 0x75, 0); /* jne nested */
    uint8_t *after_branch = writer.at;
    put_set_busy(&writer, true);
    put_save_r11(&writer, SCRATCH_R11);
    BP_PUT(&writer, 0x4c, 0x8b, 0x5c, 0x24, 0xf8); /* mov -8(%rsp), %r11 */
    put_save_r11(&writer, SCRATCH_TOP_WORD);
    BP_PUT(&writer, CALL);
    bp_put_distance(&writer, (uintptr_t)shared->code);
    writer.failed |= writer.at != (uint8_t *)stub + GUARD_BEFORE_RETURN;
    put_load_r11(&writer, SCRATCH_TOP_WORD);
    BP_PUT(&writer, 0x4c, 0x89, 0x5c, 0x24, 0xf8); /* mov %r11, -8(%rsp) */
    put_load_r11(&writer, SCRATCH_R11);
    put_set_busy(&writer, false);
    bp_put_jump(&writer, function);

    after_branch[-1] = (uint8_t)(writer.at - after_branch);
    BP_PUT(&writer, CALL);
    bp_put_distance(&writer, (uintptr_t)shared->code + FAR_JUMP_ROOM);
    writer.failed |= writer.at != (uint8_t *)stub + GUARD_BEFORE_NESTED_RETURN;
    bp_put_jump(&writer, function);
    return writer.failed ? 0 : (uintptr_t)stub->code;
}
