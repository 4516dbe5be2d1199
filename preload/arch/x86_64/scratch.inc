/* How guard_entry.S and return_entry.S keep what a hook may change, in bp_guard_scratch. */
#include "preload/arch/x86_64/macros.inc"

#define SCRATCH(field) %fs:field(%r11)

.macro FIND_SCRATCH
    mov bp_guard_scratch@gottpoff(%rip), %r11
.endm

.macro MOVE_REGISTERS direction
    .set place, SCRATCH_REGISTERS
    .irp register, %rdi, %rsi, %rax, %rdx, %rcx, %r8, %r9, %r10
    .ifc \direction, save
    mov \register, SCRATCH(place)
    .else
    mov SCRATCH(place), \register
    .endif
    .set place, place + 8
    .endr
.endm

/* The bytes below r9. A signal's frame, which goes below the red zone, would overwrite the stack
 * anyway. Uses rax, rcx, rsi and rdi. */
.macro KEEP_STACK
    lea -BP_DEEPEST_HOOK(%r9), %rsi
    mov SCRATCH(SCRATCH_LENT), %rdi
    movq $0, SCRATCH(SCRATCH_WORDS)
    test %rdi, %rdi
    jz 5f
    UNLESS_OWN_STACK %rsi, %rax, 5f
    UNLESS_OWN_STACK %rsp, %rax, 5f
    mov %rsi, SCRATCH(SCRATCH_WORDS)
    mov $BP_DEEPEST_HOOK, %ecx
    rep movsb
5:
.endm

.macro PUT_BACK_STACK
    mov SCRATCH(SCRATCH_WORDS), %rdi
    test %rdi, %rdi
    jz 6f
    mov SCRATCH(SCRATCH_LENT), %rsi
    mov $BP_DEEPEST_HOOK, %ecx
    rep movsb
6:
.endm
