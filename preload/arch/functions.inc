/* How the assembly for every processor starts and ends a function. */

.macro FUNCTION name, visibility=hidden
    .globl \name
    .ifc \visibility, hidden
    .hidden \name
    .endif
    .type \name, %function
    .p2align 5
\name:
    .cfi_startproc
.endm

.macro END name
    .cfi_endproc
    .size \name, . - \name
.endm

    .section .note.GNU-stack, "", %progbits
    .text
