// A worker loses a block and then waits, in frames of libc that lie where the block's pointer was.
// expect: leak=1
// needs-types: yes
#include <Block.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

static sem_t greeted;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t more_work = PTHREAD_COND_INITIALIZER;

static NOINLINE void greet(long worker) {
    void (^volatile greeting)(void) = Block_copy(^{ printf("worker %ld ready\n", worker); }); // here
    greeting();
}

static void *work(void *number) {
    greet((long)number);
    pthread_mutex_lock(&mutex);
    sem_post(&greeted);
    for (;;) pthread_cond_wait(&more_work, &mutex);
}

int main(void) {
    pthread_t worker;
    sem_init(&greeted, 0, 0);
    pthread_create(&worker, NULL, work, (void *)1L);
    sem_wait(&greeted);
    pthread_mutex_lock(&mutex);
    usleep(50000);
    return 0;
}
