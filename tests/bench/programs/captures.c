/* Workloads that differ in what a block captures. */
#include "tests/bench/programs/workload.h"

WORKLOAD(churn)
{
    return copy_small_blocks(count);
}

/* Each copy also copies a captured block and moves a __block variable. */
WORKLOAD(nested)
{
    long sum = 0;
    for (long i = 0; i < count; i++) {
        __block long calls = 0;
        task inner = ^{
          return i + ++calls;
        };
        sum += copy_and_run(^{
          return inner() * 2 + calls;
        });
    }
    return sum;
}

/* Reference counting alone. */
WORKLOAD(retain)
{
    task held = Block_copy(^{
      return count;
    });
    long sum = 0;
    for (long i = 0; i < count; i++)
        sum += copy_and_run(held);
    Block_release(held);
    return sum;
}

FRAME long call(task block)
{
    return block();
}

/* Stack blocks that are called and never copied: all of the added cost is the guard's. */
WORKLOAD(invoke)
{
    long sum = 0;
    for (long i = 0; i < count; i++)
        sum += call(^{
          return i;
        });
    return sum;
}

#define CAPTURING(words)                                                                           \
    FRAME task capture_##words(long value)                                                         \
    {                                                                                              \
        struct {                                                                                   \
            long word[words];                                                                      \
        } payload = {{value}};                                                                     \
        return Block_copy(^{                                                                       \
          return payload.word[0];                                                                  \
        });                                                                                        \
    }
CAPTURING(1)
CAPTURING(3)
CAPTURING(8)
CAPTURING(30)
CAPTURING(100)
CAPTURING(500)

/* Captures of 8 to 4,000 bytes, mostly small, each kept for a random time. */
WORKLOAD(sizes)
{
    enum { SLOTS = 1024 };
    static task (*const makers[8])(long) = {capture_1, capture_1,  capture_3,   capture_3,
                                            capture_8, capture_30, capture_100, capture_500};
    task held[SLOTS] = {0};
    long sum = 0;
    for (long i = 0; i < count; i++) {
        task *slot = &held[scatter(i) / 8 % SLOTS];
        Block_release(*slot);
        *slot = makers[scatter(i) % 8](i);
        sum += (*slot)();
    }
    for (int i = 0; i < SLOTS; i++)
        Block_release(held[i]);
    return sum;
}
