// A thread lends a local to a worker and spins until the block has run. A variable-length array moves that
// frame from one round to the next.
// expect: clean
#include <Block.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))
enum { ROUNDS = 200 };

static _Atomic(void *) job;

static void *work(void *unused) {
    for (int round = 0; round < ROUNDS; round++) {
        while (!job) sched_yield();
        void (^block)(void) = job;
        block();
        Block_release(block);
        job = NULL;
    }
    return NULL;
}

static NOINLINE int lend(int value) {
    int results[64] = {0}, *result = &results[value % 64];
    job = Block_copy(^{ *result = value; });
    while (job) sched_yield();
    return *result;
}

static NOINLINE int shift(int round) {
    volatile char padding[1 + round / 3 % 7 * 16];
    padding[0] = 0;
    return lend(round) + padding[0];
}

int main(void) {
    pthread_t worker;
    pthread_create(&worker, NULL, work, NULL);
    int sum = 0;
    for (int round = 0; round < ROUNDS; round++) sum += shift(round);
    pthread_join(worker, NULL);
    printf("%d\n", sum);
}
