/* The ways into the profiler. Each puts the return address just below the caller's frame, and hands C
 * that place and the frame pointer. It first steps over an argument that lies below the stack pointer:
 * that is a dead block, which our own frames would overwrite before anyone could read it. */
#include "preload/arch/aarch64/macros.inc"

.macro HOOK name, target, object, slot, frame
FUNCTION \name, default
    LANDING_PAD
    sub \slot, sp, #8
    mov \frame, x29
    IF_UNDERFOOT \object, 2f
1:  CALL_IN_FRAME \target
    ret
2:  UNLESS_OWN_STACK \object, 1b
    CALL_BELOW \object, \target
    ret
END \name
.endm

HOOK _Block_copy, bp_hook_copy, x0, x1, x2
HOOK _Block_copy_collectable, bp_hook_copy, x0, x1, x2
HOOK _Block_tryRetain, bp_hook_try_retain, x0, x1, x2
HOOK _Block_release, bp_hook_release, x0, x1, x2
HOOK _Block_object_assign, bp_hook_assign, x1, x3, x4
HOOK _Block_object_dispose, bp_hook_dispose, x0, x2, x3

FUNCTION bp_capture_registers
    stp x19, x20, [x0, #19 * 8]
    stp x21, x22, [x0, #21 * 8]
    stp x23, x24, [x0, #23 * 8]
    stp x25, x26, [x0, #25 * 8]
    stp x27, x28, [x0, #27 * 8]
    stp x29, x30, [x0, #29 * 8]
    mov x1, sp
    stp x1, x30, [x0, #31 * 8]
    ret
END bp_capture_registers

FUNCTION bp_call_on_stack
    stp x29, x30, [sp, #-16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    mov x29, sp
    .cfi_def_cfa_register x29
    sub sp, x2, #128
    MOVE_VECTORS stp, sp, 0
    mov x16, x0
    mov x0, x1
    blr x16
    MOVE_VECTORS ldp, sp, 0
    mov sp, x29
    ldp x29, x30, [sp], #16
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
    ret
END bp_call_on_stack
