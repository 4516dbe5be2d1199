// A fiber on a stack carved from main's frame calls exit, while a suspended frame below it holds the only reference to a block.
// expect: clean
#include <Block.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

static ucontext_t scheduler, fiber;

static void quit_command(void) {
    puts("quitting");
    exit(0);
}

static __attribute__((noinline)) void run_scheduler(int id) {
    void (^volatile on_idle)(void) = Block_copy(^{ printf("scheduler %d is idle\n", id); });
    swapcontext(&scheduler, &fiber);
    on_idle();
    Block_release(on_idle);
}

int main(int argc, char **argv) {
    char stack[256 << 10];
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&fiber, quit_command, 0);
    run_scheduler(argc);
    return 1;
}
