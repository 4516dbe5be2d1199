/* Workloads that differ in what lives on the heap. */
#include "tests/bench/programs/workload.h"

#include <stdio.h>
#include <stdlib.h>

/* `count` blocks alive at once. */
WORKLOAD(hold)
{
    task *held = malloc(count * sizeof *held);
    for (long i = 0; i < count; i++)
        held[i] = Block_copy(^{
          return i;
        });
    long sum = 0;
    for (long i = 0; i < count; i++) {
        sum += held[i]();
        Block_release(held[i]);
    }
    free(held);
    return sum;
}

/* Mostly malloc and free, with a block for every thousand pairs. */
WORKLOAD(mallocs)
{
    enum { SLOTS = 4096 };
    static long *chunks[SLOTS];
    long sum = 0;
    for (long i = 0; i < count; i++) {
        long **slot = &chunks[scatter(i) % SLOTS];
        sum += *slot ? **slot : 0;
        free(*slot);
        *slot = malloc(16 + scatter(i) / SLOTS % 500);
        **slot = i;
        if (i % 1000 == 0)
            sum += copy_small_blocks(1);
    }
    return sum;
}

/* With malloc's header, 1 KiB. */
struct record {
    struct record *older, *other;
    task on_change;
    unsigned long data[124];
} * newest_record;

/* Exits with `count` blocks reachable through `count` KiB of linked records. */
WORKLOAD(live_heap)
{
    struct record **all = malloc(count * sizeof *all);
    for (long i = 0; i < count; i++) {
        struct record *record = all[i] = malloc(sizeof *record);
        record->older = newest_record;
        record->other = all[scatter(i) % (i + 1)];
        record->on_change = Block_copy(^{
          return i;
        });
        for (size_t word = 0; word < sizeof record->data / sizeof *record->data; word++)
            record->data[word] = scatter(i + word) >> word % 64;
        newest_record = record;
    }
    free(all);
    return newest_record->on_change();
}

/* Builds that heap, says so, and waits for the end of its input. */
WORKLOAD(paused_heap)
{
    long sum = live_heap(count);
    puts("ready");
    fflush(stdout);
    return sum + getchar();
}
