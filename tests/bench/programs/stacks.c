/* Workloads that differ in the call stack of each copy. */
#include "tests/bench/programs/workload.h"

#include <alloca.h>
#include <stdio.h>

FRAME long at_depth(int depth, long count)
{
    return depth ? at_depth(depth - 1, count) + 1 : copy_small_blocks(count);
}

WORKLOAD(deep)
{
    return at_depth(40, count);
}

WORKLOAD(very_deep)
{
    return at_depth(500, count);
}

FRAME long with_scratch(int depth, unsigned long sizes)
{
    volatile char *scratch = alloca(16 + sizes % 64 * 16);
    scratch[0] = 1;
    return (depth ? with_scratch(depth - 1, sizes >> 6) : copy_small_blocks(1)) + scratch[0];
}

/* One call stack, whose four frames have new sizes each time. */
WORKLOAD(variable_frames)
{
    long sum = 0;
    for (long i = 0; i < count; i++)
        sum += with_scratch(3, scatter(i));
    return sum;
}

/* Each two bits of `path` choose one of four functions for the next frame. */
static long (*const turns[4])(int levels, unsigned long path);
#define TURN(n)                                                                                    \
    FRAME long turn_##n(int levels, unsigned long path)                                            \
    {                                                                                              \
        return n + (levels ? turns[path % 4](levels - 1, path / 4) : copy_small_blocks(1));        \
    }
TURN(0)
TURN(1)
TURN(2)
TURN(3)
static long (*const turns[4])(int, unsigned long) = {turn_0, turn_1, turn_2, turn_3};

static long wander(int levels, long count)
{
    long sum = 0;
    for (long i = 0; i < count; i++)
        sum += turn_0(levels, scatter(i));
    return sum;
}

/* 4,096 stacks, in no order. */
WORKLOAD(spread)
{
    return wander(6, count);
}

/* `count` different stacks of about 30 frames, which share little but their outer ends. */
WORKLOAD(many_stacks)
{
    return wander(23, count);
}

/* The same, and then stays alive until its input ends. */
WORKLOAD(many_stacks_waiting)
{
    long sum = wander(23, count);
    puts("ready");
    fflush(stdout);
    return sum + getchar();
}

FRAME long copy_nested(void)
{
    __block long calls = 0;
    task inner = ^{
      return ++calls;
    };
    return copy_and_run(^{
      return inner();
    });
}

/* `count` different stacks in the order of a tree, each with a captured block and a cell. */
WORKLOAD(call_tree)
{
    return count > 1 ? call_tree(count / 2) + call_tree(count - count / 2) : copy_nested();
}
