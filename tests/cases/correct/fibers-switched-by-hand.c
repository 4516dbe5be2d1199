// A generator switches stacks in assembly, with no unwind tables, on a stack carved from its caller's and then on a malloc'd one.
// expect: clean
#include <Block.h>
#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

enum { STACK_WORDS = 16384 };
typedef long (^value_t)(void);

void switch_stack(void **save, void *resume);
#ifdef __aarch64__
enum { SAVED_REGISTERS = 12 };
__asm__(".text\n"
        "switch_stack:\n"
        "  stp x19, x20, [sp, #-112]!; stp x21, x22, [sp, #16]; stp x23, x24, [sp, #32]\n"
        "  stp x25, x26, [sp, #48]; stp x27, x28, [sp, #64]; stp x29, x30, [sp, #88]\n"
        "  mov x2, sp; str x2, [x0]\n"
        "  mov sp, x1\n"
        "  ldp x29, x16, [sp, #88]; ldp x27, x28, [sp, #64]; ldp x25, x26, [sp, #48]\n"
        "  ldp x23, x24, [sp, #32]; ldp x21, x22, [sp, #16]; ldp x19, x20, [sp], #112\n"
        "  mov x30, #0; ret x16\n");
#else
enum { SAVED_REGISTERS = 6 };
__asm__(".text\n"
        "switch_stack:\n"
        "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "  mov %rsp, (%rdi)\n"
        "  mov %rsi, %rsp\n"
        "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "  ret\n");
#endif

static void *consumer_top, *generator_top;
static value_t yielded, step;

static void generate(void) {
    for (long n = 0;;) {
        value_t held = Block_copy(step);
        n += step() + held();
        Block_release(held);
        yielded = ^{ return n; };
        switch_stack(&generator_top, consumer_top);
    }
}

static NOINLINE void consume(void **stack, long stride) {
    void **top = stack + STACK_WORDS;
    *--top = NULL; // where a caller's return address would be
    *--top = (void *)generate;
    for (int i = 0; i < SAVED_REGISTERS; i++) *--top = NULL;
    generator_top = top;
    step = ^{ return stride; };
    for (int i = 0; i < 3; i++) {
        switch_stack(&consumer_top, generator_top);
        value_t copy = Block_copy(yielded);
        printf("%ld %ld\n", yielded(), copy());
        Block_release(copy);
    }
}

int main(void) {
    _Alignas(16) void *carved[STACK_WORDS];
    void **allocated = malloc(sizeof carved);
    consume(carved, 1);
    consume(allocated, 10);
    free(allocated);
    return 0;
}
