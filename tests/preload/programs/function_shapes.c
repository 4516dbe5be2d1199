// Calls global blocks whose functions leave no room for a patch, and one that other modules can name.
#include "arch/snippets.h"
#include <Block_private.h>
#include <stdio.h>
#define FUNCTION(name, body)                                                                       \
    static long name(void *, long) __asm__(#name);                                                 \
    __asm__(".text\n" #name ": .cfi_startproc\n" body "\n.cfi_endproc\n");

FUNCTION(tiny, TINY)
FUNCTION(loops_into_start, LOOPS_INTO_START)

long exported(void *block, long value)
{
    return value * 2;
}

static struct Block_descriptor_1 descriptor = {0, 32};
#define BLOCK(name) {_NSConcreteGlobalBlock, BLOCK_IS_GLOBAL, 0, name, &descriptor}
struct literal {
    void *isa;
    int flags, reserved;
    long (*volatile invoke)(void *, long);
    void *descriptor;
} literals[] = {BLOCK(tiny), BLOCK(loops_into_start), BLOCK(exported)};

int main(void)
{
    for (size_t i = 0; i < sizeof literals / sizeof *literals; i++)
        for (long value = 0; value < 10; value++)
            printf("%ld ", literals[i].invoke(&literals[i], value));
    printf("equal: %d\n", literals[2].invoke == exported);
}
