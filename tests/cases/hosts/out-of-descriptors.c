// Uses up every descriptor before its first block, copies from two thousand call stacks, and exits with none free.
// expect: clean
// copies: 2048
#include "copy_blocks.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>

static __attribute__((noinline)) long branch(int depth) {
    if (depth == 0) return copy_blocks(1);
    volatile long left = branch(depth - 1), right = branch(depth - 1);
    return left + right;
}

int main(void) {
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, 32});
    int opened = 0;
    while (open("/dev/null", O_RDONLY) >= 0) opened++;
    printf("%d opened, sum %ld\n", opened, branch(11));
    return 0;
}
