// Has a runtime of its own, whose _Block_copy starts with PROLOGUE. That must leave 42 where ANSWER does,
// and may not change the block.
#include "arch/snippets.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *_NSConcreteStackBlock[32], *_NSConcreteGlobalBlock[32];
long stored = 42;

__asm__(".text\n"
        "answer: .cfi_startproc; " ANSWER "; ret; .cfi_endproc\n"
        ".data; through: .quad answer; .text\n"
        ".globl _Block_copy; .type _Block_copy, %function\n"
        "_Block_copy: .cfi_startproc\n" PROLOGUE "\n" GO_TO_COPY_CHECKED "\n"
        ".cfi_endproc; .size _Block_copy, . - _Block_copy\n");

void *_Block_copy(const void *);

void *copy_checked(const void *block, long answer)
{
    return answer == 42 ? memcpy(malloc(36), block, 36) : NULL;
}

int main(int argc, char **argv)
{
    int (^copy)(void) = _Block_copy(^{
        return argc;
    });
    printf("%d\n", copy());
}
