// A generator switches stacks in assembly, with no unwind tables, on a stack carved from its caller's and then on a malloc'd one.
// expect: clean
#include <Block.h>
#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

enum { STACK_WORDS = 16384, SAVED_REGISTERS = 6 };
typedef long (^value_t)(void);

void switch_stack(void **save, void *resume);
__asm__(".text\n"
        "switch_stack:\n"
        "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "  mov %rsp, (%rdi)\n"
        "  mov %rsi, %rsp\n"
        "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "  ret\n");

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
