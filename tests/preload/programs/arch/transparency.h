// call_with_given sets the registers from `given`, paints the stack and calls a block. It notes them in
// `left` afterwards, as note_state does in `seen`.
#pragma once

#if defined(__x86_64__)
enum { GENERAL = 14, VECTOR_WORDS = 32 };

#define REGISTERS "rax, rbx, rcx, rdx, rsi, rbp, r8, r9, r10, r11, r12, r13, r14, r15"
#define VECTORS "0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15"
__asm__(".text\n"
        ".macro note_all into, depth\n"
        ".set at, 0\n"
        ".irp r, " REGISTERS "\n mov %\\r, \\into + at(%rip); .set at, at + 8\n .endr\n"
        ".irp n, " VECTORS "\n movups %xmm\\n, \\into + at(%rip); .set at, at + 16\n .endr\n"
        "lea -\\depth(%rsp), %rsi; lea \\into + at(%rip), %rdi; mov $16384, %ecx; rep movsb\n"
        "mov \\into + 2 * 8(%rip), %rcx; mov \\into + 4 * 8(%rip), %rsi\n"
        ".endm\n"
        "call_with_given: .cfi_startproc\n"
        ".irp r, rbx, rbp, r12, r13, r14, r15, rdi\n"
        "push %\\r; .cfi_adjust_cfa_offset 8; .cfi_rel_offset %\\r, 0\n"
        ".endr\n"
        "lea -16392(%rsp), %rdi; mov $16384, %ecx; mov $0xa5, %al; rep stosb\n"
        "mov (%rsp), %rdi\n"
        ".set at, 0\n"
        ".irp r, " REGISTERS "\n mov given + at(%rip), %\\r; .set at, at + 8\n .endr\n"
        ".irp n, " VECTORS "\n movups given + at(%rip), %xmm\\n; .set at, at + 16\n .endr\n"
        "call *16(%rdi)\n"
        "mov given + 9 * 8(%rip), %r11\n" // which no caller may rely on
        "note_all left, 16392\n"
        ".irp r, rdi, r15, r14, r13, r12, rbp, rbx\n"
        "pop %\\r; .cfi_adjust_cfa_offset -8\n"
        ".endr\n"
        "ret; .cfi_endproc\n"
        "note_state: .cfi_startproc\n"
        "note_all seen, 16384\n"
        "ret; .cfi_endproc\n");

#elif defined(__aarch64__)
// All but x0, which is the block, and x16, x17 and x30, which the call itself may change.
enum { GENERAL = 27, VECTOR_WORDS = 64 };

#define REGISTERS "1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,18,19,20,21,22,23,24,25,26,27,28,29"
#define VECTORS "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31"
#define SAVED "x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, x29, x30, d8, d9, d10, d11, d12, d13, d14, d15"
__asm__(".text\n"
        ".macro move_all how, state\n"
        "adrp x16, \\state; add x16, x16, :lo12:\\state\n"
        ".irp r, " REGISTERS "\n \\how x\\r, [x16], #8\n .endr\n"
        ".irp n, " VECTORS "\n \\how q\\n, [x16], #16\n .endr\n"
        ".endm\n"
        ".macro note_all into\n"
        "move_all str, \\into\n"
        "sub x17, sp, #16384\n"
        "1: ldr x0, [x17], #8; str x0, [x16], #8; cmp sp, x17; b.ne 1b\n"
        ".endm\n"
        "call_with_given: .cfi_startproc\n"
        ".irp r, " SAVED "\n"
        "str \\r, [sp, #-16]!; .cfi_adjust_cfa_offset 16; .cfi_rel_offset \\r, 0\n"
        ".endr\n"
        "sub x17, sp, #16384; ldr x16, =0xa5a5a5a5a5a5a5a5\n"
        "1: str x16, [x17], #8; cmp sp, x17; b.ne 1b\n"
        "move_all ldr, given\n"
        "ldr x16, [x0, #16]; blr x16\n"
        "note_all left\n"
        ".set at, 20 * 16\n"
        ".irp r, " SAVED "\n .set at, at - 16; ldr \\r, [sp, #at]\n .endr\n"
        "add sp, sp, #20 * 16; ret; .cfi_endproc\n"
        ".globl note_state; .hidden note_state; note_state: .cfi_startproc\n"
        "note_all seen\n"
        "ret; .cfi_endproc; .ltorg\n");
#endif
