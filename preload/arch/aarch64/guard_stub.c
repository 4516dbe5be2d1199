/* A stub changes x16, x17 and the flags, which any call may lose before its callee starts. */
#include "preload/arch/guard_stub.h"
#include "preload/arch/aarch64/writer.h"

void bp_guard_entry(void), bp_nested_guard_entry(void);

/* Each stub has the addresses of the entries itself. */
void bp_guard_stubs_start(struct bp_guard_stub *shared)
{
    (void)shared;
}

uintptr_t bp_guard_stub_write(struct bp_guard_stub *stub, const struct bp_guard_stub *shared,
                              void *guard, uintptr_t function)
{
    (void)shared;
    uintptr_t start = (uintptr_t)stub, scratch = (uintptr_t)bp_guard_scratch_offset();
    struct bp_a64_writer writer = {(uintptr_t)stub->code, false};
    struct bp_a64_writer nested = {start + STUB_FUNCTION + sizeof function, false};
    stub->guard = guard;
    bp_put(&writer, BP_A64_CALL_PAD);
    bp_put(&writer, 0xd53bd050); /* mrs x16, tpidr_el0 */
    bp_put_add(&writer, BP_A64_IP0, (uint32_t)(scratch / BP_A64_PAGE), true);
    bp_put_add(&writer, BP_A64_IP0, scratch % BP_A64_PAGE, false);
    bp_put(&writer, 0x39400211 | SCRATCH_IS_BUSY << 10);                    /* ldrb w17, [x16] */
    bp_put(&writer, 0x35000011 | bp_distance(&writer, nested.at, 19) << 5); /* cbnz w17, nested */
    bp_put(&writer, 0x52800031);                                            /* mov w17, #1 */
    bp_put(&writer, 0x39000211 | SCRATCH_IS_BUSY << 10);                    /* strb w17, [x16] */
    bp_put_relative(&writer, BP_A64_IP1, (intptr_t)(start - writer.at), false);
    bp_put(&writer, 0xf9000211 | SCRATCH_STUB / 8 << 10); /* str x17, [x16, #offset] */
    bp_put_far_jump(&writer, BP_A64_IP1, bp_guard_entry);

    bp_put_word(&(struct bp_a64_writer){start + STUB_FUNCTION, false}, function);
    bp_put_relative(&nested, BP_A64_IP0, (intptr_t)(start - nested.at), false);
    bp_put_far_jump(&nested, BP_A64_IP1, bp_nested_guard_entry);
    return writer.failed ? 0 : (uintptr_t)stub->code;
}
