/* What profiling adds to a whole process: start-up and exit, memory, and the leak scan. */
#include "tests/bench/measure.h"
#include "tests/bench/sections.h"

enum { KIB = 1024, MIB = 1024 * KIB };

static void print_startup(const char *label, struct workload workload)
{
    static const enum way ways[] = {WAY_STOCK, WAY_PRELOAD, WAY_RUN, WAY_CHECK, WAY_HEAPTRACK};
    if (!is_built(workload.program))
        return;
    struct cost best[G_N_ELEMENTS(ways)];
    measure_ways(workload, ways, G_N_ELEMENTS(ways), 5, best);
    g_print("%-24s %9.1f", label, best[0].seconds * 1e3);
    for (size_t i = 1; i < G_N_ELEMENTS(ways); i++)
        g_print(" %+10.1f", (best[i].seconds - best[0].seconds) * 1e3);
    g_print("\n");
}

void bench_startup(void)
{
    g_print("\nWhole process, ms, and what each way of profiling adds; best of 5\n");
    g_print("%-24s %9s %10s %10s %10s %10s\n", "", "stock", "LD_PRELOAD", "run", "check",
            "heaptrack");
    print_startup("one copy", (struct workload){"optimized", "churn", 1});
    print_startup("small libdispatch", (struct workload){"dispatch", "queue", 10});
    print_startup("large binary", (struct workload){"large", "literals", 1});
    print_startup("a million copies", (struct workload){"optimized", "churn", 1000000});
}

static struct cost added_by_profiling(const char *name, long count)
{
    struct cost best[2];
    measure_ways((struct workload){"optimized", name, count},
                 (const enum way[]){WAY_STOCK, WAY_PRELOAD}, 2, 2, best);
    return (struct cost){best[1].seconds - best[0].seconds,
                         best[1].peak_bytes - best[0].peak_bytes};
}

static double added_bytes(const char *name, long count)
{
    return added_by_profiling(name, count).peak_bytes;
}

/* The slope between two sizes, which leaves out fixed costs. */
static double added_bytes_each(const char *name, long count)
{
    return (added_bytes(name, 2 * count) - added_bytes(name, count)) / (double)count;
}

void bench_memory(void)
{
    g_print("\nPeak resident memory added to the stock runtime's\n");
    g_print("%-28s %8.1f MiB\n", "after one copy", added_bytes("churn", 1) / MIB);
    g_print("%-28s %8.1f MiB\n", "after a million copies", added_bytes("churn", 1000000) / MIB);
    g_print("%-28s %8.1f MiB\n", "after 100 million copies", added_bytes("churn", 100000000) / MIB);
    g_print("%-28s %8.1f bytes\n", "per live block", added_bytes_each("hold", 1000000));
    g_print("%-28s %8.1f KiB\n", "per live thread", added_bytes_each("live_threads", 250) / KIB);
}

void bench_leak_scan(void)
{
    g_print("\nAdded to a program that exits with its blocks reachable in a large heap\n");
    for (long blocks = 1L << 18; blocks <= 1L << 20; blocks *= 4) {
        struct cost added = added_by_profiling("live_heap", blocks);
        g_print("%8ld blocks in %4ld MiB %8.2f s %8.0f ns per block %6.0f MiB\n", blocks,
                blocks / KIB, added.seconds, added.seconds * 1e9 / (double)blocks,
                added.peak_bytes / MIB);
    }
}
