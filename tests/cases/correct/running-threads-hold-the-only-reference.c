// At exit, a sleeping thread, a thread with every signal blocked and a spinning thread each hold a block only in a local.
// expect: clean
#include <Block.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum style { SLEEPS, BLOCKS_SIGNALS, SPINS, STYLES };
static atomic_int ready;
atomic_int stop;

static void *watch(void *argument) {
    long style = (long)argument;
    sigset_t all;
    sigfillset(&all);
    if (style == BLOCKS_SIGNALS) pthread_sigmask(SIG_BLOCK, &all, NULL);
    void (^on_stop)(void) = Block_copy(^{ printf("watcher %ld stopped\n", style); });
    ready++;
    while (!stop)
        if (style != SPINS) sleep(100);
    on_stop();
    Block_release(on_stop);
    return NULL;
}

int main(void) {
    pthread_t thread;
    for (long style = 0; style < STYLES; style++) pthread_create(&thread, NULL, watch, (void *)style);
    while (ready < STYLES) usleep(1000);
    puts("watchers running");
    return 0;
}
