/* Where a guard's stub jumps. It tries the hooks from the cheapest on, and around each keeps as much
 * of the stack as that one can overwrite. It ends with a jump to the guarded function. */
#include "preload/arch/aarch64/scratch.inc"

#define HEADER_SIZE 32

/* The hooks take (first argument, second argument, guard, sp, fp). */
.macro LOAD_ARGUMENTS
    ldp x0, x1, [x16, #SCRATCH_REGISTERS]
    ldr x2, [x16, #SCRATCH_STUB]
    ldr x2, [x2, #STUB_GUARD]
    sub x3, sp, #8
    mov x4, x29
.endm

.macro GO_ON
    MOVE_REGISTERS ldp
    ldr x17, [x16, #SCRATCH_STUB]
    ldr x17, [x17, #STUB_FUNCTION]
    strb wzr, [x16, #SCRATCH_IS_BUSY]
    br x17
.endm

/* The stub has taken the scratch, and left its address in x16. */
FUNCTION bp_guard_entry
    LANDING_PAD
    MOVE_REGISTERS stp
    MOVE_STACK save, 0, FIRST_HOOK_BYTES
    LOAD_ARGUMENTS
    CALL_IN_FRAME bp_hook_invoke_heap
    FIND_SCRATCH
    tbz w0, #0, 1f
    MOVE_STACK restore, 0, FIRST_HOOK_BYTES
    GO_ON

1:  MOVE_STACK save, FIRST_HOOK_BYTES, SECOND_HOOK_BYTES
    LOAD_ARGUMENTS
    CALL_IN_FRAME bp_hook_invoke_again
    FIND_SCRATCH
    MOVE_STACK restore, 0, SECOND_HOOK_BYTES
    tbz w0, #0, 2f
    GO_ON

    /* The hook may read a dead block, so it runs below that block. x9 is where its frames start. */
2:  LOAD_ARGUMENTS
    mov x9, sp
    .irp block, x0, x1
    IF_UNDERFOOT \block, 3f
    b 4f
3:  UNLESS_OWN_STACK \block, 4f
    cmp \block, x9
    csel x9, \block, x9, lo
4:
    .endr
    FIND_SCRATCH
    KEEP_STACK
    sub x10, sp, #1
    sub x10, x10, x9
    cmp x10, #HEADER_SIZE
    b.lo 9f
    CALL_BELOW x9, bp_hook_invoke
    FIND_SCRATCH
    ldr x9, [sp, #-8] /* a call that is being timed returns to a stub */
    str x9, [x16, #SCRATCH_LINK]
8:  PUT_BACK_STACK
    MOVE_STACK restore, 0, 16
    GO_ON

    /* The return address would land in the block's header. So the hook is told of a call from here,
     * out of a frame that has the header in its unused top. */
9:  stp x29, x30, [sp, #-HEADER_SIZE - 16]!
    .cfi_def_cfa_offset HEADER_SIZE + 16
    .cfi_offset x29, -HEADER_SIZE - 16
    .cfi_offset x30, -HEADER_SIZE - 8
    sub x3, sp, #8
    bl bp_call_invoke_hook
    ldp x29, x30, [sp], #HEADER_SIZE + 16
    .cfi_def_cfa_offset 0
    .cfi_restore x29
    .cfi_restore x30
    FIND_SCRATCH
    b 8b
END bp_guard_entry

FUNCTION bp_call_invoke_hook
    CALL_IN_FRAME bp_hook_invoke
    ret
END bp_call_invoke_hook

/* For a signal handler that interrupted a guard, whose scratch is taken. x16 is the stub. The frame
 * has the scratch's layout. */
#define NESTED_FRAME (SCRATCH_STACK + 16)

FUNCTION bp_nested_guard_entry
    LANDING_PAD
    sub sp, sp, #NESTED_FRAME
    .cfi_def_cfa_offset NESTED_FRAME
    stp x29, x30, [sp, #NESTED_FRAME - 16]
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    MOVE_REGISTERS stp, sp
    MOVE_VECTORS stp, sp, SCRATCH_VECTORS
    str x16, [sp, #SCRATCH_STUB]
    ldr x2, [x16, #STUB_GUARD]
    add x3, sp, #NESTED_FRAME - 8
    mov x4, x29
    bl bp_hook_invoke
    MOVE_VECTORS ldp, sp, SCRATCH_VECTORS
    MOVE_REGISTERS ldp, sp
    ldr x17, [sp, #SCRATCH_STUB]
    ldr x17, [x17, #STUB_FUNCTION]
    ldr x30, [sp, #NESTED_FRAME - 8]
    add sp, sp, #NESTED_FRAME
    .cfi_def_cfa_offset 0
    .cfi_restore x29
    .cfi_restore x30
    br x17
END bp_nested_guard_entry
