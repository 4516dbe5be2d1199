/* The stubs of return_stub.h, and where they jump. They change x16, x17 and the flags, which no caller
 * may rely on after a call. */
#include "preload/arch/aarch64/scratch.inc"

#define CFA_EXPRESSION 0x10
#define CFA_VALUE_EXPRESSION 0x16
#define PUSH_REGISTER(number) 0x70 + number, 0
#define PUSH_STUB_MASK 0x0e, 256 - BP_RETURN_STUB_SIZE, 0xff, 0xff, 0xff, 0xff, 0xff, 0, 0
#define AND 0x1a
#define DUPLICATE 0x12
#define LOAD 0x06
#define PLUS 0x22

/* An unwind table cannot name an address, so each stub starts with the distance to its target. The
 * link register points into the stub, and may still have its signature.
 * A stub's frame is empty, and libgcc tells frames apart by where they end. So this one claims to end
 * where no other can, between two multiples of 16, and gives its caller's stack pointer by a rule. */
FUNCTION bp_return_stubs
    .cfi_def_cfa sp, 8
    .cfi_escape CFA_VALUE_EXPRESSION, 31, 2, PUSH_REGISTER(31)
    .cfi_escape CFA_EXPRESSION, 30, 15, PUSH_REGISTER(30), PUSH_STUB_MASK, AND, DUPLICATE, LOAD, PLUS
    .set index, 0
    .rept BP_RETURN_STUBS
1:  .quad bp_return_targets + 8 * index - 1b
    adr x16, 1b
    b bp_return_entry
    .set index, index + 1
    .endr
END bp_return_stubs

FUNCTION bp_return_entry
    ldr x17, [x16]
    ldr x30, [x16, x17]
    FIND_SCRATCH
    ldrb w17, [x16, #SCRATCH_IS_BUSY]
    cbnz w17, 1f
    mov w17, #1
    strb w17, [x16, #SCRATCH_IS_BUSY]
    MOVE_REGISTERS stp
    mov x9, sp
    KEEP_STACK
    sub x0, sp, #8
    CALL_BELOW x9, bp_hook_return
    FIND_SCRATCH
    PUT_BACK_STACK
    MOVE_REGISTERS ldp
    strb wzr, [x16, #SCRATCH_IS_BUSY]
1:  ret
END bp_return_entry
