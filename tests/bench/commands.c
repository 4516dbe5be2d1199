/* What the analyzer's commands cost on raw profiles, so with symbols to look up, at two sizes. */
#include "tests/bench/measure.h"
#include "tests/bench/sections.h"

#include <glib/gstdio.h>
#include <math.h>
#include <sys/wait.h>
#include <unistd.h>

enum size { SMALL, LARGE, SIZES };
static const char *const INPUTS[SIZES] = {"small", "large"};
static const long STACKS[SIZES] = {13107, 131072};
enum { ROUNDS = 3 };
static const double MB = 1e6;

static void print_heading(const char *title, const char *small, const char *large)
{
    g_print("\n%s\n%-24s %19s %19s %8s\n", title, "", small, large, "growth");
}

/* In `pattern`, INPUT stands for `input`. */
static struct cost measure_pattern(const char *program, const char *pattern, const char *input)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%s\n%s", program, pattern);
    g_strdelimit(line->str + strlen(program), " ", '\n');
    g_string_replace(line, "INPUT", input, 0);
    g_auto(GStrv) argv = g_strsplit(line->str, "\n", -1);
    return measure_command((const char **)argv);
}

static void keep_best(struct cost *best, struct cost cost)
{
    *best = cost.seconds < best->seconds ? cost : *best;
}

static void print_costs(const char *label, const struct cost *costs)
{
    g_print("%-24s", label);
    for (size_t size = 0; size < SIZES; size++)
        g_print(" %8.2f s %5.0f MB", costs[size].seconds, costs[size].peak_bytes / MB);
    g_print(" %7.1fx\n", costs[LARGE].seconds / costs[SMALL].seconds);
}

static void print_verb_on(const char *verb, const char *operands, const char *const *inputs)
{
    g_autofree char *pattern = g_strjoin(" ", verb, operands, NULL);
    struct cost best[SIZES] = {{INFINITY, 0}, {INFINITY, 0}};
    for (int turn = 0; turn < ROUNDS * SIZES; turn++)
        keep_best(&best[turn % SIZES], measure_pattern(BLOCKPROF, pattern, inputs[turn % SIZES]));
    print_costs(verb, best);
}

static void print_verb(const char *verb, const char *operands)
{
    print_verb_on(verb, operands, INPUTS);
}

static void keep_recordings_as(const char *input)
{
    remove_tree(input);
    g_rename(RECORDINGS, input);
}

static void print_against_heaptrack(const char *name)
{
    struct workload workload = {"optimized", name, STACKS[LARGE]};
    double theirs = INFINITY, ours = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double seconds = measure_workload(workload, WAY_HEAPTRACK).seconds;
        seconds +=
            measure_pattern("find", "INPUT -type f -exec heaptrack_print {} +", RECORDINGS).seconds;
        theirs = fmin(theirs, seconds);
        remove_tree(RECORDINGS);
        seconds = measure_workload(workload, WAY_RUN).seconds;
        seconds += measure_pattern(BLOCKPROF, "report INPUT", RECORDINGS).seconds;
        ours = fmin(ours, seconds);
        remove_tree(RECORDINGS);
    }
    struct cost preloaded;
    measure_ways(workload, (enum way[]){WAY_PRELOAD}, 1, 1, &preloaded);
    g_print("%-24s %10.2f s %10.2f s %11.2fx %14.0f MB\n", name, theirs, ours, ours / theirs,
            preloaded.peak_bytes / MB);
}

/* The last round's recordings become the inputs. */
static void print_recording(const char *label, enum way way)
{
    struct cost best[SIZES] = {{INFINITY, 0}, {INFINITY, 0}};
    for (int turn = 0; turn < ROUNDS * SIZES; turn++) {
        struct workload workload = {"optimized", "many_stacks", STACKS[turn % SIZES]};
        keep_best(&best[turn % SIZES], measure_workload(workload, way));
        keep_recordings_as(INPUTS[turn % SIZES]);
    }
    print_costs(label, best);
}

static void print_live_verbs(void)
{
    GPid pids[SIZES];
    int inputs[SIZES];
    char names[SIZES][16];
    for (size_t size = 0; size < SIZES; size++) {
        struct workload workload = {"optimized", "many_stacks_waiting", STACKS[size]};
        pids[size] = start_waiting(workload, WAY_PRELOAD, &inputs[size]);
        g_snprintf(names[size], sizeof names[size], "%d", pids[size]);
    }
    const char *const operands[SIZES] = {names[SMALL], names[LARGE]};
    print_verb_on("top", "--count 1 INPUT", operands);
    print_verb_on("snapshot", "-o saved.json INPUT", operands);
    print_verb_on("leaks", "INPUT", operands);
    for (size_t size = 0; size < SIZES; size++) {
        close(inputs[size]);
        waitpid(pids[size], NULL, 0);
    }
}

void bench_analyzer(void)
{
    g_print("\nRecording and then reporting 131,072 call stacks\n%-24s %12s %12s %12s %17s\n", "",
            "heaptrack", "blockprof", "ratio", "LD_PRELOAD peak");
    print_against_heaptrack("many_stacks");
    print_against_heaptrack("call_tree");
    print_heading("Time and peak memory with many call stacks of depth 30", "13,107 stacks",
                  "131,072 stacks");
    print_recording("run", WAY_RUN);
    print_recording("LD_PRELOAD", WAY_PRELOAD);
    print_verb("report --format text", "INPUT");
    print_verb("report --format json", "INPUT");
    print_verb("report --format html", "INPUT");
    print_verb("check", "INPUT");
    print_verb("diff", "INPUT INPUT");
    print_verb("export --format pprof", "INPUT");
    print_verb("export --format folded", "INPUT");
    print_verb("export --format csv", "INPUT");
    print_verb("symbolize", "-o saved.json INPUT");
    print_live_verbs();
}

void bench_merge(void)
{
    static const int processes[SIZES] = {100, 1000};
    for (size_t size = 0; size < SIZES; size++) {
        for (int i = 0; i < processes[size]; i++)
            measure_workload((struct workload){"optimized", "spread", 50}, WAY_PRELOAD);
        keep_recordings_as(INPUTS[size]);
    }
    print_heading("Merging process profiles of 50 stacks each", "100 profiles", "1,000 profiles");
    print_verb("report", "INPUT");
    print_verb("check", "INPUT");
}
