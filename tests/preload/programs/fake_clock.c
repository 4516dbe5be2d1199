// Replaces libc's clock with one that ticks at each reading, as a test of timeouts would.
#include <Block.h>
#include <stdio.h>
#include <time.h>

static long readings;

int clock_gettime(clockid_t clock, struct timespec *now)
{
    *now = (struct timespec){.tv_sec = ++readings};
    return 0;
}

int main(int argc, char **argv)
{
    int (^volatile block)(void) = Block_copy(^{ return argc; });
    block();
    Block_release(block);
    printf("%ld readings\n", readings);
}
