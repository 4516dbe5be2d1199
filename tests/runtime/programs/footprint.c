/* How much memory the runtime holds, and what it does when there is none. */
#include "scenarios.h"

#include <errno.h>
#include <fcntl.h>
#include <semaphore.h>
#include <sys/resource.h>

enum { MILLION = 1000000, MIB = 1024 /* KiB */ };

static task held[MILLION];

/* smaps_rollup counts pages; the figures in /proc/self/status are estimates. */
static long resident_kib(void)
{
    char text[4096] = {0};
    int file = open("/proc/self/smaps_rollup", O_RDONLY);
    CHECK(read(file, text, sizeof text - 1) > 0);
    close(file);
    return atol(strstr(text, "Anonymous:") + strlen("Anonymous:"));
}

static long baseline_kib(void)
{
    memset(held, 1, sizeof held);
    return resident_kib();
}

static void hold(long count)
{
    for (long i = 0; i < count; i++)
        held[i] = copy_returning(i);
}

/* `stride` has no factor in common with `count`. */
static long release(long count, long stride)
{
    for (long i = 0; i < count; i++) {
        long index = i * stride % count;
        CHECK(held[index]() == index);
        Block_release(held[index]);
    }
    return 0;
}

SCENARIO(print_the_cost_of_a_million_blocks)
{
    long before = baseline_kib();
    hold(MILLION);
    printf("%ld\n", resident_kib() - before);
}

static void expect_bursts_to_go_back(long stride)
{
    long before = baseline_kib();
    for (int burst = 0; burst < 3; burst++) {
        hold(MILLION);
        CHECK(resident_kib() - before > 35 * MIB && resident_kib() - before < 48 * MIB);
        release(MILLION, stride);
        CHECK(resident_kib() - before < 4 * MIB);
    }
}

SCENARIO(burst_released_in_order_goes_back)
{
    expect_bursts_to_go_back(1);
}

SCENARIO(burst_released_in_scattered_order_goes_back)
{
    expect_bursts_to_go_back(618033);
}

SCENARIO(producer_and_consumer_reach_a_steady_size)
{
    enum { ROUNDS = 1000, BATCH = 5000 };
    static sem_t filled, drained;
    sem_init(&filled, 0, 0);
    sem_init(&drained, 0, 0);
    long before = baseline_kib();
    pthread_t consumer = start_thread(0, ^{
      for (int round = 0; round < ROUNDS; round++) {
          sem_wait(&filled);
          release(BATCH, 1);
          sem_post(&drained);
      }
      return 0L;
    });
    for (int round = 0; round < ROUNDS; round++) {
        hold(BATCH);
        sem_post(&filled);
        sem_wait(&drained);
    }
    CHECK(resident_kib() - before < 1 * MIB);
    join_thread(consumer);
}

static void release_at_thread_exit(void *block)
{
    Block_release(block);
    Block_release(copy_returning(0));
}

SCENARIO(short_threads_reach_a_steady_size)
{
    static pthread_key_t key;
    pthread_key_create(&key, release_at_thread_exit);
    long before = baseline_kib();
    for (int i = 0; i < 10000; i++) {
        join_thread(start_thread(0, ^{
          hold(200);
          pthread_setspecific(key, copy_returning(0));
          return release(200, 1);
        }));
    }
    CHECK(resident_kib() - before < 1 * MIB);
}

static void limit_address_space(void)
{
    struct rlimit limit = {48 << 20, 48 << 20};
    CHECK(setrlimit(RLIMIT_AS, &limit) == 0);
}

static long hold_until_out_of_memory(void)
{
    long count = 0;
    while (count < MILLION && (held[count] = copy_returning(count)))
        count++;
    CHECK(count > 0 && count < MILLION);
    return count;
}

SCENARIO(out_of_memory_gives_null_and_passes)
{
    limit_address_space();
    errno = EINTR;
    long count = hold_until_out_of_memory();
    CHECK(errno == EINTR);
    release(count, 1);
    void *volatile elsewhere = malloc(16 << 20);
    CHECK(elsewhere);
    free(elsewhere);
    CHECK(hold_until_out_of_memory() > count / 2);
}
