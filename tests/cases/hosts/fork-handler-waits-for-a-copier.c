// A fork handler that was registered before any library started waits for a mutex whose holder is copying blocks.
// expect: clean
// copies: 2000
#include <Block.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { JOBS = 2000 };
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static sem_t locked, forking;
static long (^jobs[JOBS])(void);

static void take(void) {
    sem_post(&forking);
    pthread_mutex_lock(&mutex);
}

static void give(void) { pthread_mutex_unlock(&mutex); }

static void earliest(void) { pthread_atfork(take, give, give); }
__attribute__((section(".preinit_array"), used)) static void (*const run_earliest)(void) = earliest;

static void *queue_jobs(void *unused) {
    pthread_mutex_lock(&mutex);
    sem_post(&locked);
    sem_wait(&forking);
    for (long i = 0; i < JOBS; i++) jobs[i] = Block_copy(^{ return i; });
    pthread_mutex_unlock(&mutex);
    return unused;
}

int main(void) {
    pthread_t thread;
    int status = -1;
    sem_init(&locked, 0, 0);
    sem_init(&forking, 0, 0);
    pthread_create(&thread, NULL, queue_jobs, NULL);
    sem_wait(&locked);
    if (fork() == 0) _exit(jobs[JOBS - 1]() != JOBS - 1);
    wait(&status);
    pthread_join(thread, NULL);
    printf("child status %d\n", status);
    return 0;
}
