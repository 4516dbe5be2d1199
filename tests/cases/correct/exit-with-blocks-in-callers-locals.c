// A nested call exits while each of its callers holds a heap block, and a moved __block variable, only in its own frame or registers.
// expect: clean
#include <Block.h>
#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

static NOINLINE void run_once(void (^step)(void)) {
    void (^copy)(void) = Block_copy(step);
    copy();
    Block_release(copy);
}

static NOINLINE void run_command(int depth, int last) {
    if (depth == last) {
        puts("quit");
        exit(0);
    }
    if (depth > 100) return;
    __block int steps = 0;
    run_once(^{ steps++; });
    void (^on_return)(int) = Block_copy(^(int count) { printf("left level %d after %d\n", depth, count); });
    run_command(depth + 1, last);
    on_return(steps);
    Block_release(on_return);
}

int main(int argc, char **argv) {
    run_command(0, argc + 4);
    return 1;
}
