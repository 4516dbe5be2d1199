// Calls global blocks whose invoke functions start in each way that a patch has to move, or refuse.
#include <Block_private.h>
#include <stdio.h>

#define FUNCTION(name, body)                                                                       \
    long name(void *, long);                                                                       \
    __asm__(".text\n" #name ": .cfi_startproc\n" body "\n.cfi_endproc\n");

long stored = 1000;
long doubled(void *block, long value)
{
    return value * 2;
}
long (*through)(void *, long) = doubled;

FUNCTION(relative_load, "mov stored(%rip), %rax; add %rsi, %rax; ret")
FUNCTION(short_branch, "test %esi, %esi; je 1f; lea 5(%rsi), %rax; ret; 1: mov $77, %eax; ret")
FUNCTION(tail_call, "inc %rsi; jmp doubled")
FUNCTION(direct_call, "push %rax; .cfi_adjust_cfa_offset 8; call doubled; pop %rcx; inc %rax; ret")
FUNCTION(indirect_call, "push %rax; .cfi_adjust_cfa_offset 8; call *through(%rip); pop %rcx; ret")
FUNCTION(landing_pad, "endbr64; lea 3(%rsi), %rax; nop; ret")
FUNCTION(padded, "mov %rsi, %rax; ret; .cfi_endproc; .skip 8, 0xcc; .cfi_startproc; ud2")
// Each of these is too short for a jump, and borrows room from a neighbour.
FUNCTION(tiny, "mov %esi, %eax; ret")
FUNCTION(tiny_too, "xor %eax, %eax; ret")
FUNCTION(lender, "mov %rsi, %rax; imul $100000, %rax; add $7, %rax; ret")
// loops_into_start and cramped cannot be patched.
FUNCTION(loops_into_start, "xor %eax, %eax; 1: add %rsi, %rax; dec %esi; jg 1b; nop; ret")
FUNCTION(filler, ".skip 200, 0x90; ret")
FUNCTION(cramped, "mov %esi, %eax; ret")
FUNCTION(busy_neighbour, "call doubled; ret; .skip 200, 0x90")

static struct {
    unsigned long reserved, size;
} descriptor = {0, 32};
#define BLOCK(name)                                                                                \
    {                                                                                              \
        _NSConcreteGlobalBlock, BLOCK_IS_GLOBAL, 0, name, &descriptor                              \
    }
struct literal {
    void *isa;
    int flags, reserved;
    long (*volatile invoke)(void *, long);
    void *descriptor;
} literals[] = {BLOCK(relative_load), BLOCK(short_branch),     BLOCK(tail_call),
                BLOCK(direct_call),   BLOCK(indirect_call),    BLOCK(landing_pad),
                BLOCK(padded),        BLOCK(loops_into_start), BLOCK(cramped),
                BLOCK(tiny),          BLOCK(tiny_too),         BLOCK(lender)};

int main(void)
{
    for (size_t i = 0; i < sizeof literals / sizeof *literals; i++)
        for (long value = 0; value < 10; value++)
            printf("%ld ", literals[i].invoke(&literals[i], value));
    printf("pointer kept: %d\n", literals[0].invoke == relative_load);
}
