/* What the entries share. */
#include "preload/arch/aarch64/guard_layout.h"
#include "preload/arch/functions.inc"

#define LANDING_PAD hint #34 /* bti c */

/* A library's branches are checked only if every object in it says that they may be. */
#ifdef __ARM_FEATURE_BTI_DEFAULT
    .pushsection .note.gnu.property, "a"
    .p2align 3
    .word 4, 16, 5 /* NT_GNU_PROPERTY_TYPE_0 */
    .asciz "GNU"
    .word 0xc0000000, 4, 1, 0 /* GNU_PROPERTY_AARCH64_FEATURE_1_AND: BTI */
    .popsection
#endif

.macro FIND_THREAD_LOCAL name, result, scratch
    mrs \scratch, tpidr_el0
    adrp \result, :gottprel:\name
    ldr \result, [\result, #:gottprel_lo12:\name]
    add \result, \result, \scratch
.endm

/* Falls through when `object` is out of the reach of our frames. Uses x16. */
.macro IF_UNDERFOOT object, label
    sub x16, sp, #8
    sub x16, x16, \object
    cmp x16, #BP_DEEPEST_HOOK
    b.lo \label
.endm

/* Memory outside this thread's stack is another's, however near it is. Uses x16 and x17. */
.macro UNLESS_OWN_STACK object, label
    FIND_THREAD_LOCAL bp_own_stack, x16, x17
    ldp x16, x17, [x16]
    cmp \object, x16
    b.lo \label
    cmp \object, x17
    b.hs \label
.endm

/* Calls `target` in a frame whose top word is the return address, as the hooks expect. */
.macro CALL_IN_FRAME target
    stp x29, x30, [sp, #-16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    mov x29, sp
    bl \target
    ldp x29, x30, [sp], #16
    .cfi_def_cfa_offset 0
    .cfi_restore x29
    .cfi_restore x30
.endm

/* The same with the frame below `object`, above which only that word changes. Uses x16 and x17. */
.macro CALL_BELOW object, target
    mov x17, sp
    .cfi_def_cfa x17, 0
    sub x16, \object, #48
    and sp, x16, #-16
    str x30, [x17, #-8]
    stp x29, x30, [sp]
    str x17, [sp, #16]
    .cfi_escape 0x0f, 3, 0x8f, 16, 0x06 /* the frame ends at *(sp + 16) */
    .cfi_escape 0x10, 29, 2, 0x8f, 0    /* x29 is at sp */
    .cfi_escape 0x10, 30, 2, 0x8f, 8
    mov x29, sp
    bl \target
    ldp x29, x30, [sp]
    ldr x17, [sp, #16]
    .cfi_restore x29
    .cfi_restore x30
    mov sp, x17
    .cfi_def_cfa sp, 0
.endm

/* `pair` is stp or ldp. These are the vector registers that carry arguments and results. */
.macro MOVE_VECTORS pair, base, offset
    \pair q0, q1, [\base, #\offset]
    \pair q2, q3, [\base, #\offset + 32]
    \pair q4, q5, [\base, #\offset + 64]
    \pair q6, q7, [\base, #\offset + 96]
.endm
