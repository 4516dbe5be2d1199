// A fast timer's handler takes, calls and drops references to a heap block, and calls a stack block, while the program copies without pause.
// expect: clean
// copies: 1000001
#include "copy_blocks.h"

#include <Block.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

static void (^on_tick)(int);
static volatile sig_atomic_t ticks;

static __attribute__((noinline)) void call(void (^block)(void)) { block(); }

// Only reference counts change here: nothing is allocated, so this is safe in a handler.
static void handle_alarm(int signal) {
    void (^held)(int) = Block_copy(on_tick);
    call(^{ held(signal); });
    Block_release(held);
}

int main(int argc, char **argv) {
    on_tick = Block_copy(^(int signal) { ticks += signal == SIGALRM ? argc : 0; });
    signal(SIGALRM, handle_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    long sum = copy_blocks(1000000);
    while (!ticks) continue;
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    Block_release(on_tick);
    printf("sum %ld\n", sum);
    return 0;
}
