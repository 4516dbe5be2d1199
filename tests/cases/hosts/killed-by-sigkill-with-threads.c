// Is killed outright after some threads have ended and while another is parked, holding a block that nothing else points at.
// expect: clean
// copies: 3001
#include "copy_blocks.h"

#include <Block.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

static sem_t parked;

static void *work(void *stay) {
    long sum = copy_blocks(1000);
    if (!stay) return NULL;
    long (^held)(void) = Block_copy(^{ return sum; });
    sem_post(&parked);
    pause();
    Block_release(held);
    return NULL;
}

int main(void) {
    pthread_t thread;
    sem_init(&parked, 0, 0);
    for (int i = 0; i < 2; i++) {
        pthread_create(&thread, NULL, work, NULL);
        pthread_join(thread, NULL);
    }
    pthread_create(&thread, NULL, work, &parked);
    sem_wait(&parked);
    return kill(getpid(), SIGKILL);
}
