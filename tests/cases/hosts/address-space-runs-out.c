// A program caps its own address space just above what it has, with room in malloc's heap for its blocks.
// expect: clean
// not-alone: our runtime's pool maps memory of its own, so its copies return NULL here
#include <Block.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

int main(int argc, char **argv) {
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    void *volatile room = malloc(100000);
    free(room);
    long pages;
    FILE *sizes = fopen("/proc/self/statm", "r");
    fscanf(sizes, "%ld", &pages);
    setrlimit(RLIMIT_AS, &(struct rlimit){pages * 4096 + 16384, RLIM_INFINITY});
    __block int total = 0;
    for (int i = 0; i < 100; i++) {
        void (^inner)(void) = ^{ total += i; };
        void (^volatile outer)(void) = Block_copy(^{ inner(); });
        outer();
        Block_release(outer);
    }
    printf("%d\n", total);
}
