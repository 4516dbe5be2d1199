/* Workloads that differ in which threads copy and release. */
#include "tests/bench/programs/workload.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

static pthread_barrier_t all_done;

static void *copy_then_wait(void *count)
{
    long sum = copy_small_blocks((long)count);
    pthread_barrier_wait(&all_done);
    return (void *)sum;
}

static long on_threads(long thread_count, long copies_each)
{
    pthread_t *threads = calloc(thread_count, sizeof *threads);
    pthread_barrier_init(&all_done, NULL, thread_count);
    for (long i = 0; i < thread_count; i++)
        if (pthread_create(&threads[i], NULL, copy_then_wait, (void *)copies_each) != 0)
            abort();
    long total = 0;
    for (long i = 0; i < thread_count; i++) {
        void *sum;
        pthread_join(threads[i], &sum);
        total += (long)sum;
    }
    pthread_barrier_destroy(&all_done);
    free(threads);
    return total;
}

WORKLOAD(two_threads)
{
    return on_threads(2, count / 2 + 1);
}

WORKLOAD(many_threads)
{
    return on_threads(64, count / 64 + 1);
}

/* `count` threads, all alive at once. */
WORKLOAD(live_threads)
{
    return on_threads(count, 100);
}

/* `count` threads, one after another. */
WORKLOAD(short_threads)
{
    long sum = 0;
    for (long i = 0; i < count; i++)
        sum += on_threads(1, 10);
    return sum;
}

enum { BATCH_SIZE = 4096, BATCHES = 4 };
static task batches[BATCHES][BATCH_SIZE];
static sem_t empty, full;

static void *drain(void *rounds)
{
    long sum = 0;
    for (long round = 0; round < (long)rounds; round++) {
        task *batch = batches[round % BATCHES];
        sem_wait(&full);
        for (int i = 0; i < BATCH_SIZE; i++) {
            sum += batch[i]();
            Block_release(batch[i]);
        }
        sem_post(&empty);
    }
    return (void *)sum;
}

/* One thread copies; another runs and releases. */
WORKLOAD(handoff)
{
    long rounds = count / BATCH_SIZE + 1;
    pthread_t consumer;
    sem_init(&empty, 0, BATCHES);
    sem_init(&full, 0, 0);
    pthread_create(&consumer, NULL, drain, (void *)rounds);
    for (long round = 0; round < rounds; round++) {
        sem_wait(&empty);
        for (int i = 0; i < BATCH_SIZE; i++)
            batches[round % BATCHES][i] = Block_copy(^{
              return round ^ i;
            });
        sem_post(&full);
    }
    void *sum;
    pthread_join(consumer, &sum);
    return (long)sum;
}
