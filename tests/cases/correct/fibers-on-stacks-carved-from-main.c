// Two ucontext fibers run on arrays in main's frame, and call each other's stack blocks and those of the scheduler below them.
// expect: clean
#include <Block.h>
#include <stdio.h>
#include <ucontext.h>

#define NOINLINE __attribute__((noinline))

enum { FIBERS = 2, STACK_SIZE = 128 << 10, ROUNDS = 3 };
typedef int (^source_t)(void);
static ucontext_t scheduler, fibers[FIBERS];
static source_t offered[FIBERS], current_round;

static NOINLINE int read_through_copy(source_t source) {
    source_t copy = Block_copy(source);
    int value = copy();
    Block_release(copy);
    return value;
}

static void fiber_main(int id) {
    int turns = 0, *turns_at = &turns;
    offered[id] = ^{ return id * 100 + *turns_at; };
    for (;; turns++) {
        swapcontext(&fibers[id], &scheduler);
        source_t other = offered[1 - id];
        printf("round %d/%d: fiber %d sees %d/%d\n", current_round(), read_through_copy(current_round), id, other(),
               read_through_copy(other));
    }
}

static NOINLINE void schedule(int round) {
    current_round = ^{ return round; };
    for (int id = 0; id < FIBERS; id++) {
        swapcontext(&scheduler, &fibers[id]);
        printf("scheduler sees %d/%d\n", offered[id](), read_through_copy(offered[id]));
    }
}

int main(void) {
    char stacks[FIBERS][STACK_SIZE];
    for (int id = 0; id < FIBERS; id++) {
        getcontext(&fibers[id]);
        fibers[id].uc_stack = (stack_t){.ss_sp = stacks[id], .ss_size = STACK_SIZE};
        makecontext(&fibers[id], (void (*)(void))fiber_main, 1, id);
    }
    for (int round = 0; round < ROUNDS; round++) schedule(round);
    return 0;
}
