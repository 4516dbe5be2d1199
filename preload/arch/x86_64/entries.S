/* The ways into the profiler. Each hands C the caller's stack and frame pointers, and first steps
 * over an argument that lies just below the stack pointer: that is a dead block, which our own
 * frames would overwrite before we, or the program, could read it. */

#define DEEPEST_HOOK 2048 /* more stack than any hook uses */

/* Falls through when `object` is out of harm's way. Uses `scratch`. */
.macro IF_UNDERFOOT object, scratch, label
    mov %rsp, \scratch
    sub \object, \scratch
    cmp $DEEPEST_HOOK, \scratch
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

/* Calls `target` with the stack pointer below `object`. `old_sp` is DWARF register `number`, and the
 * frame ends `depth` above it. */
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

.macro FUNCTION name, visibility=hidden
    .globl \name
    .ifc \visibility, hidden
    .hidden \name
    .endif
    .type \name, @function
    .p2align 5
\name:
    .cfi_startproc
.endm

.macro END name
    .cfi_endproc
    .size \name, . - \name
.endm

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

    .text
HOOK _Block_copy, bp_hook_copy, %rdi, %rsi, 4, %rdx
HOOK _Block_copy_collectable, bp_hook_copy, %rdi, %rsi, 4, %rdx
HOOK _Block_tryRetain, bp_hook_try_retain, %rdi, %rsi, 4, %rdx
HOOK _Block_release, bp_hook_release, %rdi, %rsi, 4, %rdx
HOOK _Block_object_assign, bp_hook_assign, %rsi, %rcx, 2, %r8
HOOK _Block_object_dispose, bp_hook_dispose, %rdi, %rdx, 1, %rcx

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

#define GUARD_BEFORE_RETURN 18 /* in the stub; see stub.h */

/* Calls bp_hook_invoke(first argument, second argument, guard, sp, fp) and changes no register but
 * r11, which holds the stack pointer at bp_guard_entry. */
.macro CALL_INVOKE_HOOK
    SAVE %rax, %rdi, %rsi, %rdx, %rcx, %r8, %r9, %r10
    mov (%r11), %rdx
    mov -GUARD_BEFORE_RETURN(%rdx), %rdx
    lea 8(%r11), %rcx
    mov %rbp, %r8
    call bp_hook_invoke
    RESTORE %r10, %r9, %r8, %rcx, %rdx, %rsi, %rdi, %rax
.endm

/* A guarded function's stub calls this. The stub has no unwind table, so this one leaps over it. */
FUNCTION bp_guard_entry
    .cfi_def_cfa_offset 16
    endbr64
    IF_UNDERFOOT %rdi, %r11, 3f
1:  IF_UNDERFOOT %rsi, %r11, 4f
2:  mov %rsp, %r11
    CALL_INVOKE_HOOK
    ret
3:  UNLESS_OWN_STACK %rdi, %r11, 1b
    mov %rsp, %r11
    CALL_BELOW %rdi, %r11, 11, call_invoke_hook, 16
    ret
4:  UNLESS_OWN_STACK %rsi, %r11, 2b
    mov %rsp, %r11
    CALL_BELOW %rsi, %r11, 11, call_invoke_hook, 16
    ret
END bp_guard_entry

    .type call_invoke_hook, @function
call_invoke_hook:
    .cfi_startproc
    SAVE %r11
    CALL_INVOKE_HOOK
    RESTORE %r11
    ret
END call_invoke_hook

FUNCTION bp_capture_registers
    mov %rbx, 3*8(%rdi)
    mov %rbp, 6*8(%rdi)
    lea 8(%rsp), %rax
    mov %rax, 7*8(%rdi)
    mov %r12, 12*8(%rdi)
    mov %r13, 13*8(%rdi)
    mov %r14, 14*8(%rdi)
    mov %r15, 15*8(%rdi)
    mov (%rsp), %rax
    mov %rax, 16*8(%rdi)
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

    .section .note.GNU-stack, "", @progbits
