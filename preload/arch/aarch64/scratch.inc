/* How the guard and return entries keep what a hook may change. x16 points to the scratch. */
#include "preload/arch/aarch64/macros.inc"

.macro FIND_SCRATCH
    FIND_THREAD_LOCAL bp_guard_scratch, x16, x17
.endm

/* `pair` is stp or ldp. */
.macro MOVE_REGISTERS pair, base=x16
    \pair x0, x1, [\base, #SCRATCH_REGISTERS]
    \pair x2, x3, [\base, #SCRATCH_REGISTERS + 16]
    \pair x4, x5, [\base, #SCRATCH_REGISTERS + 32]
    \pair x6, x7, [\base, #SCRATCH_REGISTERS + 48]
    \pair x8, x9, [\base, #SCRATCH_REGISTERS + 64]
    \pair x10, x11, [\base, #SCRATCH_REGISTERS + 80]
    \pair x12, x13, [\base, #SCRATCH_REGISTERS + 96]
    \pair x14, x15, [\base, #SCRATCH_REGISTERS + 112]
    \pair x18, x30, [\base, #SCRATCH_X18]
.endm

/* The bytes below the stack pointer, from depth `first` down to `end`. Uses x10 and x11. */
.macro MOVE_STACK direction, first, end
    .set depth, \first
    .rept (\end - \first) / 16
    .ifc \direction, save
    ldp x10, x11, [sp, #-16 - depth]
    stp x10, x11, [x16, #SCRATCH_STACK + depth]
    .else
    ldp x10, x11, [x16, #SCRATCH_STACK + depth]
    stp x10, x11, [sp, #-16 - depth]
    .endif
    .set depth, depth + 16
    .endr
.endm

/* BP_DEEPEST_HOOK bytes, from x10 to x11. Uses x12 to x14 too. */
.macro COPY_DEEPEST
    add x12, x10, #BP_DEEPEST_HOOK
7:  ldp x13, x14, [x10], #16
    stp x13, x14, [x11], #16
    cmp x10, x12
    b.lo 7b
.endm

/* The bytes below x9, and the vector registers: the compiler may have a hook call memcpy. A signal's
 * frame would overwrite the stack anyway. Uses x10 to x15. */
.macro KEEP_STACK
    MOVE_VECTORS stp, x16, SCRATCH_VECTORS
    mov x15, x16
    sub x10, x9, #BP_DEEPEST_HOOK
    ldr x11, [x15, #SCRATCH_LENT]
    str xzr, [x15, #SCRATCH_KEPT]
    cbz x11, 5f
    mov x12, sp
    UNLESS_OWN_STACK x10, 5f
    UNLESS_OWN_STACK x12, 5f
    str x10, [x15, #SCRATCH_KEPT]
    COPY_DEEPEST
5:  mov x16, x15
.endm

.macro PUT_BACK_STACK
    MOVE_VECTORS ldp, x16, SCRATCH_VECTORS
    ldr x11, [x16, #SCRATCH_KEPT]
    cbz x11, 6f
    ldr x10, [x16, #SCRATCH_LENT]
    COPY_DEEPEST
6:
.endm
