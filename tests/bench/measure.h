/* tests/bench/measure.h: runs one command in the current folder and says what it cost.
 * Failure: a command that fails ends the benchmark, since its figures would mean nothing. */
#pragma once
#include <glib.h>
#include <stdbool.h>

#define BLOCKPROF BUILD_ROOT "/bin/blockprof"
#define PROGRAMS BUILD_ROOT "/bench/"
/* Where WAY_PRELOAD and WAY_HEAPTRACK leave what they record. */
#define RECORDINGS "recordings"

/* How a workload is run. */
enum way { WAY_STOCK, WAY_RUNTIME, WAY_PRELOAD, WAY_RUN, WAY_CHECK, WAY_HEAPTRACK };

struct workload {
    const char *program; /* one of the builds in build.mk */
    const char *name;
    long count;
};

struct cost {
    double seconds;
    double peak_bytes; /* resident, of its largest process */
};

struct cost measure_command(const char *const *argv);
struct cost measure_workload(struct workload workload, enum way way);
/* Fills `best` with the least cost of each way, over rounds in which the ways take turns.
 * Leaves no recordings. */
void measure_ways(struct workload workload, const enum way *ways, size_t count, int rounds,
                  struct cost *best);

/* Returns once the workload says that it is ready. It ends when `input` is closed. */
GPid start_waiting(struct workload workload, enum way way, int *input);

bool is_built(const char *program);
void remove_tree(const char *path);
