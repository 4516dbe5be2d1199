// A worker publishes a stack block as its summary and calls pthread_exit; the main thread runs it after the join.
// expect: stack-escape
#include <pthread.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

struct worker { long items; long (^summary)(void); };

static NOINLINE void finish(struct worker *worker, long (^summary)(void)) {
    worker->summary = summary;
    pthread_exit(NULL);
}

static void *work(void *argument) {
    struct worker *worker = argument;
    long sum = 0;
    for (long i = 0; i < worker->items; i++) sum += i;
    finish(worker, ^{ return sum; }); // here
    return NULL;
}

int main(void) {
    struct worker worker = {.items = 100};
    pthread_t thread;
    pthread_create(&thread, NULL, work, &worker);
    pthread_join(thread, NULL);
    long sum = worker.summary(); // here
    printf("sum %ld\n", sum);
    return 0;
}
