// A forked worker replaces its filter three times without releasing it; the parent, whose filter it inherited, is blameless.
// expect: leak=2
#include <Block.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

int (^default_filter)(int), (^worker_filter)(int);

static NOINLINE void set_threshold(int threshold) {
    worker_filter = Block_copy(^(int level) { return level >= threshold; }); // here
}

static NOINLINE void serve(void) {
    for (int threshold = 1; threshold <= 3; threshold++) {
        set_threshold(threshold);
        printf("level 2 passes: %d\n", default_filter(2) && worker_filter(2));
    }
}

int main(int argc, char **argv) {
    default_filter = Block_copy(^(int level) { return level >= argc; });
    if (fork() == 0) {
        serve();
        exit(0);
    }
    wait(NULL);
    Block_release(default_filter);
    return 0;
}
