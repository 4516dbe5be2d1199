// Idle workers are still alive at exit; the jobs they ran and never released linger only in dead parts of their stacks.
// expect: leak=4
#include <Block.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

typedef int (^job_t)(void);
job_t inbox;
static sem_t posted, finished;
static int total;

static NOINLINE void run_job(void) {
    job_t job = inbox;
    inbox = NULL;
    total += job();
}

static NOINLINE void run_logged(void) {
    char line[4096];
    snprintf(line, sizeof line, "total so far %d", total);
    run_job();
    puts(line);
}

static void *work(void *unused) {
    for (;;) {
        sem_wait(&posted);
        run_logged();
        sem_post(&finished);
    }
    return unused;
}

static NOINLINE void submit(int n) {
    inbox = Block_copy(^{ return n * n; }); // here
    sem_post(&posted);
}

int main(void) {
    pthread_t worker;
    sem_init(&posted, 0, 0);
    sem_init(&finished, 0, 0);
    for (int i = 0; i < 2; i++) pthread_create(&worker, NULL, work, NULL);
    for (int n = 1; n <= 4; n++) {
        submit(n);
        sem_wait(&finished);
    }
    printf("total %d\n", total);
    return 0;
}
