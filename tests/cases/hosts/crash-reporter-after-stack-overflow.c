// Overflows its stack; its own one-shot crash handler reports that from an alternate stack and lets the fault kill the process.
// expect: clean
// copies: 25
#include "copy_blocks.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static void report_crash(int signal, siginfo_t *info, void *context) {
    static const char from_fault[] = "crashed on a fault\n";
    if (info->si_code > 0) write(STDOUT_FILENO, from_fault, sizeof from_fault - 1);
}

static __attribute__((noinline)) long recurse(long depth) {
    volatile char frame[512];
    frame[0] = (char)depth;
    return depth < 0 ? 0 : recurse(depth + 1) + frame[0];
}

int main(void) {
    enum { SIZE = 32 << 10 };
    setrlimit(RLIMIT_STACK, &(struct rlimit){1 << 20, 1 << 20});
    sigaltstack(&(stack_t){.ss_sp = malloc(SIZE), .ss_size = SIZE}, NULL);
    struct sigaction action = {.sa_sigaction = report_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND};
    sigaction(SIGSEGV, &action, NULL);
    return (int)recurse(copy_blocks(25));
}
