// Runs two hundred coroutines on 16 KiB mapped stacks with guard pages, unmapping each when done, so that addresses are reused.
// expect: clean
// copies: 1200
#include "copy_blocks.h"

#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { GUARD = 4096, STACK_SIZE = 16 << 10, AT_ONCE = 4 };
static ucontext_t scheduler, coroutines[AT_ONCE];
static long sum;

static void serve(int slot) {
    sum += copy_blocks(3);
    swapcontext(&coroutines[slot], &scheduler);
    sum += copy_blocks(3);
}

static char *start(int slot) {
    char *memory = mmap(NULL, STACK_SIZE + 2 * GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(memory + GUARD, STACK_SIZE, PROT_READ | PROT_WRITE);
    getcontext(&coroutines[slot]);
    coroutines[slot].uc_stack = (stack_t){.ss_sp = memory + GUARD, .ss_size = STACK_SIZE};
    coroutines[slot].uc_link = &scheduler;
    makecontext(&coroutines[slot], (void (*)(void))serve, 1, slot);
    swapcontext(&scheduler, &coroutines[slot]);
    return memory;
}

int main(void) {
    for (int batch = 0; batch < 50; batch++) {
        char *stacks[AT_ONCE];
        for (int slot = 0; slot < AT_ONCE; slot++) stacks[slot] = start(slot);
        for (int slot = 0; slot < AT_ONCE; slot++) {
            swapcontext(&scheduler, &coroutines[slot]);
            munmap(stacks[slot], STACK_SIZE + 2 * GUARD);
        }
    }
    printf("sum %ld\n", sum);
    return 0;
}
