// Its vfork children, which share its memory, exec or fail to and call _exit; the parent's counts carry on past each.
// expect: clean
// copies: 70
#include "copy_blocks.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static __attribute__((noinline)) int launch(const char *path) {
    pid_t child = vfork();
    if (child == 0) {
        execl(path, path, (char *)NULL);
        _exit(127);
    }
    int status;
    waitpid(child, &status, 0);
    return WEXITSTATUS(status);
}

int main(void) {
    long sum = copy_blocks(10);
    for (int round = 0; round < 3; round++) {
        printf("true: %d\n", launch("/bin/true"));
        sum += copy_blocks(10);
        printf("missing: %d\n", launch("/nonexistent/tool"));
        sum += copy_blocks(10);
    }
    printf("sum %ld\n", sum);
    return 0;
}
