// Copies blocks in the prepare, parent and child handlers of five forks, with handlers registered before any library's constructor.
// expect: clean
// copies: 20
#include "copy_blocks.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static long total;

static void prepare(void) { total += copy_blocks(1); }
static void in_parent(void) { total += copy_blocks(1); }
static void in_child(void) { total += copy_blocks(2); }

static void register_handlers(void) { pthread_atfork(prepare, in_parent, in_child); }
__attribute__((section(".preinit_array"), used)) static void (*early)(void) = register_handlers;

int main(void) {
    for (int i = 0; i < 5; i++) {
        if (fork() == 0) exit((int)total);
        int status;
        wait(&status);
        printf("child %d exited with %d\n", i, WEXITSTATUS(status));
        fflush(stdout);
    }
    return 0;
}
