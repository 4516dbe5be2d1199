/* tests/bench/programs/workload.h: a workload repeats one pattern `count` times and returns a
 * checksum. It uses only the public Blocks API, and knows nothing of what is measuring it. */
#pragma once
#include <Block.h>

/* A function that keeps its own frame at every optimisation level. */
#define FRAME __attribute__((noinline, disable_tail_calls)) static

typedef long (^task)(void);

struct workload {
    const char *name;
    long (*run)(long count);
};

#define WORKLOAD(name)                                                                             \
    FRAME long name(long count);                                                                   \
    __attribute__((section("workloads"), used)) static struct workload name##_entry = {#name,      \
                                                                                       name};      \
    static long name(long count)

__attribute__((unused)) FRAME long copy_and_run(task block)
{
    task copy = Block_copy(block);
    long result = copy();
    Block_release(copy);
    return result;
}

static inline long copy_small_blocks(long count)
{
    long sum = 0;
    for (long i = 0; i < count; i++)
        sum += copy_and_run(^{
          return i;
        });
    return sum;
}

/* Consecutive numbers give unrelated bits, the same on every run. */
static inline unsigned long scatter(unsigned long number)
{
    number *= 0x9e3779b97f4a7c15;
    return number ^ number >> 32;
}
