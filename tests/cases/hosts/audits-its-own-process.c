// Prints its threads, descriptors, children, signal mask and dispositions, alternate stack and dlerror before and after using blocks.
// expect: clean
// copies: 50
#define _GNU_SOURCE
#include "copy_blocks.h"

#include <dirent.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

static int count_entries(const char *path) {
    DIR *folder = opendir(path);
    int count = 0;
    for (struct dirent *entry; (entry = readdir(folder));) count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

static void audit(void) {
    sigset_t mask;
    stack_t alternate;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    sigaltstack(NULL, &alternate);
    printf("%d threads, %d descriptors, wait %d, alternate stack %d\n", count_entries("/proc/self/task"),
           count_entries("/proc/self/fd"), waitpid(-1, NULL, WNOHANG | __WALL), alternate.ss_flags);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) != 0) continue;
        if (action.sa_handler != SIG_DFL || action.sa_flags & SA_SIGINFO) printf("signal %d is handled\n", number);
        if (sigismember(&mask, number)) printf("signal %d is blocked\n", number);
    }
}

int main(void) {
    printf("dlerror at the start: %d\n", dlerror() != NULL);
    audit();
    dlopen("/nonexistent/plugin.so", RTLD_NOW);
    printf("sum %ld\n", copy_blocks(50));
    printf("dlerror kept: %d\n", dlerror() != NULL);
    audit();
    printf("default handler: %d\n", signal(SIGSEGV, SIG_IGN) == SIG_DFL);
    return 0;
}
