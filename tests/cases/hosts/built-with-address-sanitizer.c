// Is built with AddressSanitizer, which owns malloc, moves locals to stacks of its own and checks for leaks at exit.
// expect: clean
// copies: 201
// flags: -fsanitize=address
#include "copy_blocks.h"

#include <Block.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

struct settings { int (^verbosity)(void); } *settings;

const char *__asan_default_options(void) { return "detect_stack_use_after_return=1"; }

static void *work(void *count) { return (void *)copy_blocks((long)count); }

int main(int argc, char **argv) {
    settings = malloc(sizeof *settings);
    settings->verbosity = Block_copy(^{ return argc; });
    pthread_t worker;
    void *sum;
    pthread_create(&worker, NULL, work, (void *)100);
    pthread_join(worker, &sum);
    printf("%ld %ld %d\n", (long)sum, copy_blocks(100), settings->verbosity());
    return 0;
}
