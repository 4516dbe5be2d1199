#include "tests/bench/measure.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define ERROR_LOG "stderr.txt"

static const struct {
    const char *preload;
    const char *launcher[6];
} WAYS[] = {
    [WAY_STOCK] = {0},
    [WAY_RUNTIME] = {.preload = BUILD_ROOT "/lib/libBlocksRuntime.so.0"},
    [WAY_PRELOAD] = {.preload = BUILD_ROOT "/lib/libblockprof.so"},
    [WAY_RUN] = {.launcher = {BLOCKPROF, "run", "-o", RECORDINGS "/run.json", "--"}},
    [WAY_CHECK] = {.launcher = {BLOCKPROF, "check", "--"}},
    [WAY_HEAPTRACK] = {.launcher = {"heaptrack", "-o", RECORDINGS "/heaptrack"}},
};

G_NORETURN static void give_up(const char *const *argv)
{
    char *log = NULL;
    g_file_get_contents(ERROR_LOG, &log, NULL, NULL);
    g_printerr("\nbench: this failed in %s:\n  %s\n%s", g_get_current_dir(),
               g_strjoinv(" ", (char **)argv), log ? log : "");
    exit(EXIT_FAILURE);
}

/* A real fork: a child that shares our memory until exec would report our peak as its own. */
static pid_t start(const char *const *argv, const char *preload)
{
    pid_t child = fork();
    if (child != 0)
        return child;
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
    dup2(open(ERROR_LOG, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), STDERR_FILENO);
    unsetenv("DISPLAY"); /* or heaptrack opens its viewer, and waits */
    unsetenv("WAYLAND_DISPLAY");
    if (preload) {
        setenv("LD_PRELOAD", preload, 1);
        setenv("BLOCKPROF_OUTPUT", RECORDINGS "/%p.json", 1);
    }
    execvp(argv[0], (char **)argv);
    g_printerr("%s\n", g_strerror(errno));
    _exit(EXIT_FAILURE);
}

static struct cost measure(const char *const *argv, const char *preload)
{
    gint64 started = g_get_monotonic_time();
    pid_t child = start(argv, preload);
    int status = 0;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) != child || status != 0)
        give_up(argv);
    return (struct cost){(double)(g_get_monotonic_time() - started) / G_USEC_PER_SEC,
                         (double)usage.ru_maxrss * 1024};
}

struct cost measure_command(const char *const *argv)
{
    return measure(argv, NULL);
}

struct cost measure_workload(struct workload workload, enum way way)
{
    g_autofree char *program = g_strconcat(PROGRAMS, workload.program, NULL);
    g_autofree char *count = g_strdup_printf("%ld", workload.count);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)WAYS[way].launcher);
    g_strv_builder_add_many(builder, program, workload.name, count, NULL);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_mkdir_with_parents(RECORDINGS, 0700);
    return measure((const char **)argv, WAYS[way].preload);
}

void measure_ways(struct workload workload, const enum way *ways, size_t count, int rounds,
                  struct cost *best)
{
    for (size_t i = 0; i < count; i++)
        best[i] = (struct cost){INFINITY, INFINITY};
    for (int round = 0; round < rounds; round++) {
        for (size_t i = 0; i < count; i++) {
            struct cost cost = measure_workload(workload, ways[i]);
            best[i].seconds = MIN(best[i].seconds, cost.seconds);
            best[i].peak_bytes = MIN(best[i].peak_bytes, cost.peak_bytes);
            remove_tree(RECORDINGS);
        }
    }
}

GPid start_waiting(struct workload workload, enum way way, int *input)
{
    g_autofree char *program = g_strconcat(PROGRAMS, workload.program, NULL);
    g_autofree char *count = g_strdup_printf("%ld", workload.count);
    const char *argv[] = {program, workload.name, count, NULL};
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "BLOCKPROF_JSON", "0", TRUE);
    if (WAYS[way].preload)
        environment = g_environ_setenv(environment, "LD_PRELOAD", WAYS[way].preload, TRUE);
    GPid pid;
    int output;
    if (!g_spawn_async_with_pipes(NULL, (char **)argv, environment, G_SPAWN_DO_NOT_REAP_CHILD, NULL,
                                  NULL, &pid, input, &output, NULL, NULL) ||
        read(output, &(char){0}, 1) != 1)
        give_up(argv);
    close(output);
    return pid;
}

bool is_built(const char *program)
{
    g_autofree char *path = g_strconcat(PROGRAMS, program, NULL);
    return g_file_test(path, G_FILE_TEST_IS_EXECUTABLE);
}

void remove_tree(const char *path)
{
    measure_command((const char *[]){"rm", "-rf", path, NULL});
}
