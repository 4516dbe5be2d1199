// A block is leaked. Its only trace is a stale word in the unused part of a text buffer of the function that
// calls exit, which is no reference.
// expect: leak=1
// needs-types: yes
#include <Block.h>
#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

static NOINLINE void run_steps(int n) {
    void (^volatile steps[64])(void);
    steps[10] = Block_copy(^{ printf("step %d\n", n); }); // here
    steps[10]();
}

static NOINLINE void quit(int n) {
    char message[1024];
    snprintf(message, sizeof message, "bye %d", n);
    puts(message);
    exit(0);
}

int main(int argc, char **argv) {
    run_steps(argc);
    quit(argc);
}
