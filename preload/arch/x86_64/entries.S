/* The ways into the profiler. Each hands C the caller's stack and frame pointers, and first steps
 * over an argument that lies just below the stack pointer: that is a dead block, which our own
 * frames would overwrite before we, or the program, could read it. */
#include "preload/arch/x86_64/macros.inc"

.macro HOOK name, target, object, sp, sp_number, fp
FUNCTION \name, default
    endbr64
    mov %rsp, \sp
    mov %rbp, \fp
    IF_UNDERFOOT \object, %rax, 2f
1:  jmp \target
2:  UNLESS_OWN_STACK \object, %rax, 1b
    CALL_BELOW \object, \sp, \sp_number, \target
    ret
END \name
.endm

HOOK _Block_copy, bp_hook_copy, %rdi, %rsi, 4, %rdx
HOOK _Block_copy_collectable, bp_hook_copy, %rdi, %rsi, 4, %rdx
HOOK _Block_tryRetain, bp_hook_try_retain, %rdi, %rsi, 4, %rdx
HOOK _Block_release, bp_hook_release, %rdi, %rsi, 4, %rdx
HOOK _Block_object_assign, bp_hook_assign, %rsi, %rcx, 2, %r8
HOOK _Block_object_dispose, bp_hook_dispose, %rdi, %rdx, 1, %rcx

FUNCTION bp_capture_registers
    mov %rbx, 3*8(%rdi)
    mov %rbp, 6*8(%rdi)
    lea 8(%rsp), %rax
    mov %rax, 31*8(%rdi)
    mov %r12, 12*8(%rdi)
    mov %r13, 13*8(%rdi)
    mov %r14, 14*8(%rdi)
    mov %r15, 15*8(%rdi)
    mov (%rsp), %rax
    mov %rax, 32*8(%rdi)
    ret
END bp_capture_registers

#define VECTOR_STATE 0x46 /* xmm, ymm and zmm 0 to 15 */
#define VECTOR_AREA 2048
#define XSAVE_HEADER 512

FUNCTION bp_call_on_stack
    SAVE %rbp
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    lea -VECTOR_AREA(%rdx), %rsp
    and $-64, %rsp
    mov %rdi, %r11
    mov %rsi, %rdi
    cmpb $0, has_xsave(%rip)
    jge 1f
    mov %rbx, %r8
    mov $1, %eax
    cpuid
    mov %r8, %rbx
    bt $27, %ecx
    setc has_xsave(%rip)
1:  cmpb $0, has_xsave(%rip)
    je 2f
    .irp offset, 0, 8, 16, 24, 32, 40, 48, 56
    movq $0, XSAVE_HEADER + \offset(%rsp)
    .endr
    mov $VECTOR_STATE, %eax
    xor %edx, %edx
    xsave (%rsp)
    call *%r11
    mov $VECTOR_STATE, %eax
    xor %edx, %edx
    xrstor (%rsp)
    jmp 3f
2:  fxsave (%rsp)
    call *%r11
    fxrstor (%rsp)
3:  leave
    .cfi_def_cfa %rsp, 8
    ret
END bp_call_on_stack

    .data
has_xsave:
    .byte -1 /* not asked yet */
