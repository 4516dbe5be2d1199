// Tries every kind of exec on a missing program, checks errno, and keeps copying; a block held across them is released at the end.
// expect: clean
// copies: 36
#define _GNU_SOURCE
#include "copy_blocks.h"

#include <Block.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static void after(const char *call, int result) {
    int error = errno;
    printf("%s: %d, errno %d, sum %ld\n", call, result, error, copy_blocks(5));
}

int main(int argc, char **argv) {
    const char *missing = "/nonexistent/upgrade";
    int (^held)(void) = Block_copy(^{ return argc; });
    after("execv", execv(missing, argv));
    after("execve", execve(missing, argv, environ));
    after("execvp", execvp("no-such-upgrade", argv));
    after("execl", execl(missing, missing, (char *)NULL));
    after("execle", execle(missing, missing, (char *)NULL, environ));
    after("execlp", execlp("no-such-upgrade", missing, (char *)NULL));
    after("fexecve", fexecve(1000, argv, environ));
    printf("held %d\n", held());
    Block_release(held);
    return 0;
}
