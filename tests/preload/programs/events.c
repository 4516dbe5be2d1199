// Usage: events SCENARIO COUNT. Each scenario makes a known number of each kind of event.
#include <Block.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define FRAME __attribute__((noinline, disable_tail_calls)) static

typedef long (^task)(void);
enum { THREADS = 8 };
static volatile long sink;
static task *held;
static pthread_barrier_t all_held;

FRAME void call(task block)
{
    sink += (*(task volatile *)&block)();
}

FRAME void use_copy(task block)
{
    task copy = Block_copy(block);
    call(copy);
    Block_release(copy);
}

FRAME void churn(long count)
{
    for (long i = 0; i < count; i++)
        use_copy(^{
          return i;
        });
}

FRAME void nested(long count)
{
    for (long i = 0; i < count; i++) {
        __block long calls = 0;
        task inner = ^{
          return i + ++calls;
        };
        use_copy(^{
          return inner() + calls;
        });
    }
}

FRAME void mixed(long count)
{
    task heap = Block_copy(^{
      return count;
    });
    for (long i = 0; i < count; i++) {
        use_copy(heap);
        use_copy(^{
          return 1L;
        });
        call(^{
          return i;
        });
    }
    Block_release(heap);
}

FRAME void deep(long count)
{
    count ? deep(count - 1) : churn(1);
}

FRAME void *hold(void *count)
{
    task *blocks = calloc((long)count, sizeof *blocks);
    for (long i = 0; i < (long)count; i++)
        blocks[i] = Block_copy(^{
          return i;
        });
    return blocks;
}

FRAME void drop(task *blocks, long count)
{
    for (long i = 0; i < count; i++)
        Block_release(blocks[i]);
    free(blocks);
}

// A first peak of `count` blocks, then a lower one that is still there at exit.
FRAME void peaks(long count)
{
    drop(hold((void *)count), count);
    held = hold((void *)(count / 2));
}

static void *churn_then_hold(void *count)
{
    churn((long)count);
    task *blocks = hold((void *)100L);
    pthread_barrier_wait(&all_held);
    return blocks;
}

FRAME void threads(long count)
{
    pthread_t workers[THREADS];
    pthread_barrier_init(&all_held, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&workers[i], NULL, churn_then_hold, (void *)count);
    for (int i = 0; i < THREADS; i++) {
        void *blocks;
        pthread_join(workers[i], &blocks);
        drop(blocks, 100);
    }
}

FRAME void leak(long count)
{
    for (long i = 0; i < count; i++)
        call(Block_copy(^{
          return i;
        }));
}

// Loses one block, whose references were taken and given back `count` times and once more.
FRAME void ledger(long count)
{
    task block = Block_copy(^{
      return count;
    });
    for (long i = 0; i < count; i++)
        use_copy(block);
    call(Block_copy(block));
    Block_release(block);
}

// The child inherits a lost block, and makes `count` copies.
FRAME void forked(long count)
{
    leak(1);
    if (fork() == 0) {
        churn(count);
        exit(0);
    }
    wait(NULL);
}

FRAME void *churn_for_ever(void *unused)
{
    for (long depth = 0;; depth++) {
        deep(depth % 200);
        nested(3);
    }
    return unused;
}

FRAME void busy(long count)
{
    pthread_t other;
    pthread_create(&other, NULL, churn_for_ever, NULL);
    held = hold((void *)count);
    puts("busy");
    fflush(stdout);
    churn_for_ever(NULL);
}

FRAME void crash(long count)
{
    held = hold((void *)count);
    *(volatile int *)sink = 0;
}

int main(int argc, char **argv)
{
#define SCENARIO(name)                                                                             \
    if (argc >= 3 && strcmp(argv[1], #name) == 0)                                                  \
    name(atol(argv[2]))
    SCENARIO(churn);
    SCENARIO(nested);
    SCENARIO(mixed);
    SCENARIO(deep);
    SCENARIO(peaks);
    SCENARIO(threads);
    SCENARIO(leak);
    SCENARIO(ledger);
    SCENARIO(forked);
    SCENARIO(busy);
    SCENARIO(crash);
    printf("%s done\n", argv[1]);
}
