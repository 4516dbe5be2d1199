// Makes its first copies in nested handlers of signals that it raises itself, on a small alternate stack, and exits from there.
// expect: clean
// copies: 12
#include "copy_blocks.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static void reload(int signal) { printf("reloaded %ld\n", copy_blocks(4)); }

static void shut_down(int signal) {
    long sum = copy_blocks(8);
    raise(SIGHUP);
    printf("stopping after %ld\n", sum);
    exit(signal);
}

int main(void) {
    enum { SIZE = 48 << 10 };
    sigaltstack(&(stack_t){.ss_sp = malloc(SIZE), .ss_size = SIZE}, NULL);
    sigaction(SIGHUP, &(struct sigaction){.sa_handler = reload, .sa_flags = SA_ONSTACK}, NULL);
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = shut_down, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGTERM);
    return 1;
}
