// The work of a host whose interest lies elsewhere: exactly `count` stack-to-heap copies, each run and released.
#pragma once
#include <Block.h>

static __attribute__((noinline)) long copy_blocks(long count) {
    long sum = 0;
    for (long i = 0; i < count; i++) {
        long (^block)(void) = Block_copy(^{ return i; });
        sum += block();
        Block_release(block);
    }
    return sum;
}
