/* What profiling costs programs that do other work too, from start to exit. */
#include "tests/bench/measure.h"
#include "tests/bench/sections.h"

static const struct row {
    const char *label;
    struct workload workload;
    bool has_children; /* which heaptrack does not follow */
} ROWS[] = {
    {"Swift loop", {"swift", "loop", 500000}, false},
    {"Swift service", {"swift", "service", 20000}, false},
    {"C server", {"dispatch", "server", 50000}, false},
    {"100 short processes", {"dispatch", "suite", 100}, true},
};

static void print_row(const struct row *row)
{
    static const enum way ways[] = {WAY_STOCK, WAY_PRELOAD, WAY_CHECK, WAY_HEAPTRACK};
    size_t count = G_N_ELEMENTS(ways) - row->has_children;
    g_print("%-24s", row->label);
    if (!is_built(row->workload.program)) {
        g_print(" skipped: needs %s\n", row->workload.program);
        return;
    }
    struct cost best[G_N_ELEMENTS(ways)];
    measure_ways(row->workload, ways, count, 5, best);
    g_print(" %9.2f", best[0].seconds);
    for (size_t i = 1; i < count; i++)
        g_print(" %9.2fx", best[i].seconds / best[0].seconds);
    g_print("\n");
}

void bench_programs(void)
{
    g_print("\nWhole programs, and each way of profiling as a multiple; best of 5\n");
    g_print("%-24s %9s %10s %10s %10s\n", "", "stock, s", "LD_PRELOAD", "check", "heaptrack");
    for (size_t i = 0; i < G_N_ELEMENTS(ROWS); i++)
        print_row(&ROWS[i]);
}
