// A queue of its own, with one worker. The argument says what to put on it.
#include <Block.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define FRAME __attribute__((noinline, disable_tail_calls)) static

typedef void (^job)(void);

enum { ROOM = 4096 };
static job jobs[ROOM];
static volatile job lost;
static unsigned posted, taken;
static sem_t ready, done;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static double outer_us, inner_us; // the time in blocks, by a clock around them and by one inside

static double now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

FRAME void post(job block)
{
    pthread_mutex_lock(&lock);
    jobs[posted++ % ROOM] = Block_copy(block); // @wrapper
    pthread_mutex_unlock(&lock);
    sem_post(&ready);
}

FRAME void *work(void *unused)
{
    while (sem_wait(&ready) == 0) {
        job next = jobs[taken++ % ROOM];
        double began = now_us();
        next();
        outer_us += now_us() - began;
        Block_release(next);
        sem_post(&done);
    }
    return unused;
}

FRAME void run_all(void)
{
    pthread_t worker;
    pthread_create(&worker, NULL, work, NULL);
    for (unsigned finished = 0; finished < __atomic_load_n(&posted, __ATOMIC_SEQ_CST); finished++)
        sem_wait(&done);
}

FRAME void sleep_for(int us)
{
    double began = now_us();
    usleep(us);
    inner_us += now_us() - began;
}

FRAME void slow_then_quick(int us)
{
    for (int i = 0; i < 8; i++)
        post(^{ sleep_for(us); }); // @slow
    for (int i = 0; i < 30; i++)
        post(^{ inner_us += i * 1e-9; }); // @quick
    run_all();
    printf("%.0f %.0f\n", inner_us, outer_us);
}

FRAME void call(job block)
{
    block();
}

FRAME void rare_among_many(int us)
{
    __block long calls = 0;
    job busy = Block_copy(^{ calls++; }); // @busy
    job rare = Block_copy(^{ sleep_for(us); }); // @rare
    for (int i = 0; i < 1000000; i++)
        call(i == 777777 ? rare : busy);
    Block_release(rare);
    Block_release(busy);
}

FRAME void lose(int n)
{
    lost = Block_copy(^{ printf("%d", n); }); // @lost
    lost = NULL;
}

FRAME void second_hop(int n)
{
    post(^{ lose(n); }); // @second
}

FRAME void from_upload(int n)
{
    second_hop(n); // @upload
}

FRAME void first_hop(int n)
{
    post(^{ from_upload(n); }); // @first
}

FRAME void from_either(int n)
{
    post(^{ second_hop(n); }); // @either
}

FRAME void ping(int left);

FRAME void pong(int left)
{
    post(^{ ping(left - 1); });
}

FRAME void ping(int left)
{
    if (left > 0)
        post(^{ left % 3 ? ping(left - 1) : pong(left); });
}

FRAME void in_long_block(int n)
{
    job block = Block_copy(^{ // @long
        int twice = 2 * n;
        lose(twice);
        inner_us++;
    });
    call(block);
    Block_release(block);
}

int main(int argc, char **argv)
{
    int n = argc > 2 ? atoi(argv[2]) : 1;
    sem_init(&ready, 0, 0);
    sem_init(&done, 0, 0);
    if (!strcmp(argv[1], "slow"))
        slow_then_quick(n);
    else if (!strcmp(argv[1], "rare"))
        rare_among_many(n);
    else if (!strcmp(argv[1], "long"))
        in_long_block(n);
    else if (!strcmp(argv[1], "hops"))
        first_hop(n);
    else if (!strcmp(argv[1], "global"))
        post(^{ sleep_for(2000), lose(0); }); // @global
    else if (!strcmp(argv[1], "ping"))
        ping(n);
    for (int i = 0; !strcmp(argv[1], "two") && i < 5; i++)
        i < 2 ? first_hop(i) : from_either(i);
    if (posted > taken)
        run_all();
}
