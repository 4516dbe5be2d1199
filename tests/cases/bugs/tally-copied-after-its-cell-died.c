// A block that uses a __block variable is copied only after their frame returned, which moves a dead cell to the heap.
// expect: stack-escape
#include <Block.h>
#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

struct meter { long (^add)(long); };

static NOINLINE void attach(struct meter *meter, long (^add)(long)) {
    meter->add = add;
    printf("meter starts at %ld\n", add(0));
}

static NOINLINE void make_meter(struct meter *meter, const char *start) {
    __block long total = atol(start);
    attach(meter, ^(long amount) { return total += amount; }); // here
}

static NOINLINE void restore(struct meter *meter, int saved) {
    char record[32768];
    snprintf(record, sizeof record, "%d", saved);
    make_meter(meter, record);
}

int main(int argc, char **argv) {
    struct meter meter;
    restore(&meter, argc * 10);
    meter.add = Block_copy(meter.add); // here
    printf("meter reads %ld\n", meter.add(5));
    Block_release(meter.add);
    return 0;
}
