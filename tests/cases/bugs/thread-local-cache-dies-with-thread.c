// Each thread caches a block in a thread-local variable that has no destructor, and ends.
// expect: leak=3
#include <Block.h>
#include <pthread.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

_Thread_local unsigned (^next_random)(void);
static pthread_barrier_t all_started;

static NOINLINE unsigned roll(unsigned seed) {
    __block unsigned state = seed;
    if (!next_random) next_random = Block_copy(^{ return state = state * 1103515245 + 12345; }); // here
    return next_random() % 6 + 1;
}

static void *play(void *seed) {
    pthread_barrier_wait(&all_started);
    return (void *)(long)(roll((unsigned)(long)seed) + roll(0));
}

int main(void) {
    pthread_t players[3];
    pthread_barrier_init(&all_started, NULL, 3);
    for (long i = 0; i < 3; i++) pthread_create(&players[i], NULL, play, (void *)i);
    for (int i = 0; i < 3; i++) {
        void *score;
        pthread_join(players[i], &score);
        printf("player %d rolled %ld\n", i, (long)score);
    }
    return 0;
}
