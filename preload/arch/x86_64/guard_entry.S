/* What a guard's stub calls. It tries the hooks from the cheapest on, and around each keeps as much
 * of the stack as that one can overwrite. Moving to a stack of ours would be simpler, but a signal
 * handler would then run there, and a collector would take it for the thread's. */
#include "preload/arch/x86_64/scratch.inc"

/* Its return address, and under Clang the registers that it saves. */
#ifdef __clang__
#define FIRST_HOOK_WORDS 3
#else
#define FIRST_HOOK_WORDS 1
#endif

/* The words below the stack pointer, from number `first` up to `end`. Uses rcx. */
.macro MOVE_WORDS direction, first, end
    .set word, \first
    .rept \end - \first
    .ifc \direction, save
    mov -8 * (word + 1)(%rsp), %rcx
    mov %rcx, SCRATCH(SCRATCH_WORDS + 8 * word)
    .else
    mov SCRATCH(SCRATCH_WORDS + 8 * word), %rcx
    mov %rcx, -8 * (word + 1)(%rsp)
    .endif
    .set word, word + 1
    .endr
.endm

/* The hooks take (first argument, second argument, guard, sp, fp). */
.macro LOAD_BLOCKS
    mov SCRATCH(SCRATCH_REGISTERS), %rdi
    mov SCRATCH(SCRATCH_REGISTERS + 8), %rsi
.endm

.macro LOAD_GUARD return_address, distance=GUARD_BEFORE_RETURN
    mov \return_address, %rdx
    mov -\distance(%rdx), %rdx
.endm

/* The stub has no unwind table, so this one leaps over it. */
FUNCTION bp_guard_entry
    .cfi_def_cfa_offset 16
    endbr64
    FIND_SCRATCH
    MOVE_REGISTERS save
    MOVE_WORDS save, 0, FIRST_HOOK_WORDS
    LOAD_GUARD (%rsp)
    lea 8(%rsp), %rcx
    call bp_hook_invoke_heap
    FIND_SCRATCH
    test %al, %al
    jz 1f
    MOVE_WORDS restore, 0, FIRST_HOOK_WORDS
    MOVE_REGISTERS restore
    ret

1:  MOVE_WORDS save, FIRST_HOOK_WORDS, SCRATCH_WORD_COUNT
    LOAD_BLOCKS
    LOAD_GUARD (%rsp)
    lea 8(%rsp), %rcx
    mov %rbp, %r8
    call bp_hook_invoke_again
    FIND_SCRATCH
    MOVE_WORDS restore, 0, SCRATCH_WORD_COUNT
    test %al, %al
    jz 2f
    MOVE_REGISTERS restore
    ret

    /* The hook may read a dead block, so it sees the top word as it was, and runs below that block.
     * r9 is where its frames start. */
2:  mov (%rsp), %rax
    mov %rax, SCRATCH(SCRATCH_RETURN)
    mov SCRATCH(SCRATCH_TOP_WORD), %rax
    mov %rax, (%rsp)
    mov %rsp, %r9
    LOAD_BLOCKS
    .irp block, %rsi, %rdi
    IF_UNDERFOOT \block, %rax, 3f
    jmp 4f
3:  UNLESS_OWN_STACK \block, %rax, 4f
    cmp %r9, \block
    cmovb \block, %r9
4:
    .endr
    KEEP_STACK
    LOAD_BLOCKS
    LOAD_GUARD SCRATCH(SCRATCH_RETURN)
    lea 8(%rsp), %rcx
    mov %rbp, %r8
    mov %rsp, %rax
    CALL_BELOW %r9, %rax, 0, bp_hook_invoke, 16
    FIND_SCRATCH
    PUT_BACK_STACK
    mov SCRATCH(SCRATCH_RETURN), %rax
    mov %rax, (%rsp)
    MOVE_REGISTERS restore
    ret
END bp_guard_entry

/* For a signal handler that interrupted a guard, whose scratch is taken. */
FUNCTION bp_nested_guard_entry
    .cfi_def_cfa_offset 16
    endbr64
    SAVE %rax, %rdi, %rsi, %rdx, %rcx, %r8, %r9, %r10, %r11, %r11
    LOAD_GUARD 80(%rsp), GUARD_BEFORE_NESTED_RETURN
    lea 88(%rsp), %rcx
    mov %rbp, %r8
    call bp_hook_invoke
    RESTORE %r11, %r11, %r10, %r9, %r8, %rcx, %rdx, %rsi, %rdi, %rax
    ret
END bp_nested_guard_entry
