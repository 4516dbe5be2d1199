/* What entries.S and guard_entry.S share. */
#include "preload/arch/functions.inc"
#include "preload/arch/x86_64/guard_layout.h"

/* Falls through when `object` is out of the reach of our frames. Uses `scratch`. */
.macro IF_UNDERFOOT object, scratch, label
    mov %rsp, \scratch
    sub \object, \scratch
    cmp $BP_DEEPEST_HOOK, \scratch
    jb \label
.endm

/* Memory outside this thread's stack belongs to someone else, however near it is. */
.macro UNLESS_OWN_STACK object, scratch, label
    mov bp_own_stack@gottpoff(%rip), \scratch
    cmp %fs:(\scratch), \object
    jb \label
    cmp %fs:8(\scratch), \object
    jae \label
.endm

/* Calls `target` with the stack pointer 32 to 47 bytes below `object`. `old_sp` is DWARF register
 * `number`, and the frame ends `depth` above it. */
.macro CALL_BELOW object, old_sp, number, target, depth=8
    lea -16(\object), %rsp
    .cfi_def_cfa \number, \depth
    and $-16, %rsp
    push \old_sp
    push \old_sp
    .cfi_escape 0x0f, 5, 0x77, 0, 0x06, 0x23, \depth /* the frame ends at *rsp + depth */
    call \target
    mov (%rsp), %rsp
    .cfi_def_cfa %rsp, \depth
.endm

.macro SAVE registers:vararg
    .irp register, \registers
    push \register
    .cfi_adjust_cfa_offset 8
    .endr
.endm

.macro RESTORE registers:vararg
    .irp register, \registers
    pop \register
    .cfi_adjust_cfa_offset -8
    .endr
.endm
