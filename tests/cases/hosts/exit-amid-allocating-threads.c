// Exits while threads start, end, fork, take signals, and move blocks between chunks that malloc and realloc are busy with.
// expect: clean
#include <Block.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

typedef long (^task)(void);
struct bag { long count; task tasks[]; };
static _Atomic(struct bag *) shelves[16];

static void empty(struct bag *bag) {
    for (long i = 0; bag && i < bag->count; i++) {
        bag->tasks[i]();
        Block_release(bag->tasks[i]);
    }
    free(bag);
}

static void *fill_one_bag(void *seed) {
    struct bag *bag = calloc(1, sizeof *bag);
    __block long calls = 0;
    task inner = ^{ return calls; };
    for (long i = 0; i < (long)seed % 300; i++) {
        bag = realloc(bag, sizeof *bag + (i + 1) * sizeof(task) * (i % 97 ? 1 : 200));
        bag->tasks[i] = Block_copy(^{ return inner() + i; });
        bag->count++;
    }
    empty(atomic_exchange(&shelves[(long)seed % 16], bag));
    return NULL;
}

static void *fill_bags(void *seed) {
    for (long next = (long)seed;; next += 37) fill_one_bag((void *)next);
}

static void *start_threads(void *unused) {
    for (long next = 0;; next += 11) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, fill_one_bag, (void *)next) == 0) pthread_join(thread, NULL);
    }
}

static void on_tick(int number) {
    long (^volatile tick)(void) = ^{ return (long)number; };
    tick();
}

int main(void) {
    pthread_t thread;
    signal(SIGALRM, on_tick);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    for (long i = 0; i < 3; i++) pthread_create(&thread, NULL, fill_bags, (void *)i);
    pthread_create(&thread, NULL, start_threads, NULL);
    for (long i = 0; i < 3; i++) {
        if (fork() == 0) exit(fill_one_bag((void *)(100 + i)) != NULL);
        wait(NULL);
    }
    puts("leaving");
    return 0;
}
