// Assembly for function_shapes.c and odd_runtime.c.
#pragma once

#if defined(__x86_64__)
#define TINY "mov %esi, %eax; ret"
#define LOOPS_INTO_START "xor %eax, %eax; 1: add %rsi, %rax; dec %esi; jg 1b; nop; ret"
#define ANSWER "mov $42, %eax"
#define GO_TO_COPY_CHECKED "mov %rax, %rsi; jmp copy_checked"
#elif defined(__aarch64__)
#define TINY "mov x0, x1; ret"
#define LOOPS_INTO_START "1: subs x1, x1, #2; b.gt 1b; mov x0, x1; ret"
#define ANSWER "mov x1, #42"
#define GO_TO_COPY_CHECKED "b copy_checked"
#endif
