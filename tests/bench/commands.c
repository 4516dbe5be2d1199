/* What the analyzer's commands cost on raw profiles, so with symbols to look up, at two sizes. */
#include "tests/bench/measure.h"
#include "tests/bench/sections.h"

#include <glib/gstdio.h>

enum size { SMALL, LARGE, SIZES };
static const char *const INPUTS[SIZES] = {"small", "large"};
static const double MB = 1e6;

static void print_heading(const char *title, const char *small, const char *large)
{
    g_print("\n%s\n%-24s %19s %19s %8s\n", title, "", small, large, "growth");
}

/* In `pattern`, INPUT stands for the folder with the recordings. */
static void print_command(const char *label, const char *program, const char *pattern)
{
    struct cost costs[SIZES];
    g_print("%-24s", label);
    for (size_t size = 0; size < SIZES; size++) {
        g_autoptr(GString) line = g_string_new(NULL);
        g_string_printf(line, "%s\n%s", program, pattern);
        g_strdelimit(line->str + strlen(program), " ", '\n');
        g_string_replace(line, "INPUT", INPUTS[size], 0);
        g_auto(GStrv) argv = g_strsplit(line->str, "\n", -1);
        costs[size] = measure_command((const char **)argv);
        g_print(" %8.2f s %5.0f MB", costs[size].seconds, costs[size].peak_bytes / MB);
    }
    g_print(" %7.1fx\n", costs[LARGE].seconds / costs[SMALL].seconds);
}

static void print_verb(const char *verb, const char *inputs)
{
    g_autofree char *pattern = g_strjoin(" ", verb, inputs, NULL);
    print_command(verb, BLOCKPROF, pattern);
}

static void keep_recordings_as(const char *input)
{
    remove_tree(input);
    g_rename(RECORDINGS, input);
}

static char *first_recording(void)
{
    g_autoptr(GDir) folder = g_dir_open(RECORDINGS, 0, NULL);
    return g_build_filename(RECORDINGS, g_dir_read_name(folder), NULL);
}

static void record_stacks(const char *label, enum way way)
{
    static const long stacks[SIZES] = {10000, 100000};
    g_print("%-24s", label);
    for (size_t size = 0; size < SIZES; size++) {
        struct workload workload = {"optimized", "many_stacks", stacks[size]};
        struct cost cost = measure_workload(workload, way);
        g_autofree char *recording = first_recording();
        GStatBuf file = {0};
        g_stat(recording, &file);
        g_print(" %8.2f s %5.1f MB", cost.seconds, (double)file.st_size / MB);
        keep_recordings_as(INPUTS[size]);
    }
    g_print("  (the file's size)\n");
}

void bench_analyzer(void)
{
    print_heading("Time and peak memory with many call stacks of depth 30", "10,000 stacks",
                  "100,000 stacks");
    record_stacks("record with heaptrack", WAY_HEAPTRACK);
    print_command("heaptrack_print", "find", "INPUT -type f -exec heaptrack_print {} +");
    record_stacks("record with run", WAY_RUN);
    record_stacks("record with LD_PRELOAD", WAY_PRELOAD);
    print_verb("report --format text", "INPUT");
    print_verb("report --format json", "INPUT");
    print_verb("report --format html", "INPUT");
    print_verb("check", "INPUT");
    print_verb("diff", "INPUT INPUT");
    print_verb("export --format pprof", "INPUT");
    print_verb("export --format folded", "INPUT");
    print_verb("export --format csv", "INPUT");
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
