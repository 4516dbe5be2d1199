// A thread makes the process's first copies with a cancellation pending, which must wait for its own cancellation point; so must exit.
// expect: clean
// copies: 301
#include "copy_blocks.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static long sum;

static __attribute__((noinline)) long descend(int depth) {
    volatile long below = depth > 1 ? descend(depth - 1) : 0;
    return below + copy_blocks(1);
}

static void *work(void *unused) {
    pthread_cancel(pthread_self());
    sum = descend(300);
    pthread_testcancel();
    return unused;
}

int main(void) {
    pthread_t worker;
    void *result;
    pthread_create(&worker, NULL, work, NULL);
    pthread_join(worker, &result);
    printf("sum %ld, %s\n", sum + copy_blocks(1), result == PTHREAD_CANCELED ? "cancelled" : "returned");
    fflush(stdout);
    pthread_cancel(pthread_self());
    exit(5);
}
