/* What one iteration of each workload costs: on the stock runtime, on ours, and under each
 * profiler. */
#include "tests/bench/measure.h"
#include "tests/bench/sections.h"

#include <math.h>

enum { ROUNDS = 3 };
enum column { STOCK, RUNTIME, PROFILED, HEAPTRACK, COLUMNS };
static const enum way WAYS[COLUMNS] = {WAY_STOCK, WAY_RUNTIME, WAY_PRELOAD, WAY_HEAPTRACK};

static const struct row {
    const char *label;
    struct workload workload;
    bool allocates_nothing; /* so heaptrack sees nothing, and is no peer */
} ROWS[] = {
    {"churn", {"optimized", "churn", 3000000}, false},
    {"nested", {"optimized", "nested", 1000000}, false},
    {"retain", {"optimized", "retain", 8000000}, true},
    {"invoke", {"optimized", "invoke", 20000000}, true},
    {"sizes", {"optimized", "sizes", 1000000}, false},
    {"c++", {"optimized", "objects", 1000000}, false},
    {"hold", {"optimized", "hold", 1000000}, false},
    {"mallocs", {"optimized", "mallocs", 2000000}, false},
    {"deep", {"optimized", "deep", 1500000}, false},
    {"deep-500", {"optimized", "very_deep", 500000}, false},
    {"alloca", {"optimized", "variable_frames", 1500000}, false},
    {"spread", {"optimized", "spread", 1500000}, false},
    {"churn-O0", {"unoptimized", "churn", 2000000}, false},
    {"spread-O0", {"unoptimized", "spread", 1000000}, false},
    {"literals", {"large", "literals", 1500000}, false},
    {"threads-2", {"optimized", "two_threads", 3000000}, false},
    {"threads-64", {"optimized", "many_threads", 3000000}, false},
    {"short-threads", {"optimized", "short_threads", 2000}, false},
    {"handoff", {"optimized", "handoff", 1500000}, false},
    {"queue", {"dispatch", "queue", 400000}, false},
    {"groups", {"dispatch", "groups", 200000}, false},
    {"io", {"dispatch", "io", 10000}, false},
};

struct geometric_mean {
    double log_sum;
    int count;
};

static void print_ratio(double ratio, struct geometric_mean *mean)
{
    g_print(" %15.2fx", ratio);
    mean->log_sum += log(ratio);
    mean->count++;
}

static void measure_iteration(struct workload workload, size_t columns, double *nanoseconds)
{
    struct cost whole[COLUMNS], startup[COLUMNS];
    measure_ways(workload, WAYS, columns, ROUNDS, whole);
    measure_ways((struct workload){workload.program, workload.name, 1}, WAYS, columns, ROUNDS,
                 startup);
    for (size_t i = 0; i < columns; i++)
        nanoseconds[i] = (whole[i].seconds - startup[i].seconds) * 1e9 / (double)workload.count;
}

static void print_row(const struct row *row, struct geometric_mean *means)
{
    g_print("%-14s", row->label);
    if (!is_built(row->workload.program)) {
        g_print(" skipped: needs libdispatch\n");
        return;
    }
    double ns[COLUMNS] = {0};
    measure_iteration(row->workload, row->allocates_nothing ? HEAPTRACK : COLUMNS, ns);
    g_print(" %9.1f", ns[STOCK]);
    print_ratio(ns[RUNTIME] / ns[STOCK], &means[RUNTIME]);
    print_ratio(ns[PROFILED] / ns[STOCK], &means[PROFILED]);
    if (!row->allocates_nothing)
        print_ratio(ns[HEAPTRACK] / ns[PROFILED], &means[HEAPTRACK]);
    g_print("\n");
}

void bench_speed(const char *const *names)
{
    g_print("\nTime per iteration, less start-up; best of %d\n%-14s %9s %16s %16s %16s\n", ROUNDS,
            "", "stock, ns", "runtime/stock", "profiled/stock", "heaptrack/prof.");
    struct geometric_mean means[COLUMNS] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(ROWS); i++)
        if (!names || g_strv_contains(names, ROWS[i].label))
            print_row(&ROWS[i], means);
    g_print("%-24s", "geometric mean");
    for (size_t i = RUNTIME; i < COLUMNS && means[i].count; i++)
        g_print(" %15.2fx", exp(means[i].log_sum / means[i].count));
    g_print("\n");
}

bool is_speed_workload(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(ROWS); i++)
        if (g_str_equal(name, ROWS[i].label))
            return true;
    return false;
}
