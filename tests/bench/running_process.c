/* What `blockprof leaks` takes on an unprofiled process, with its names, paths and retained sizes,
 * beside gcore, which only dumps it. */
#include "tests/bench/measure.h"
#include "tests/bench/sections.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KIB = 1024, MIB = 1024 * KIB, ROUNDS = 2 };

static struct cost best_of_rounds(const char *const *argv)
{
    struct cost best = measure_command(argv);
    for (int round = 1; round < ROUNDS; round++) {
        struct cost cost = measure_command(argv);
        best.seconds = MIN(best.seconds, cost.seconds);
    }
    return best;
}

static void print_row(const char *label, const char *program, long count)
{
    if (!is_built(program))
        return;
    int input;
    pid_t pid = start_waiting((struct workload){program, "paused_heap", count}, WAY_STOCK, &input);
    g_autofree char *number = g_strdup_printf("%d", pid);
    struct cost ours = best_of_rounds((const char *[]){BLOCKPROF, "leaks", number, NULL});
    struct cost peer = best_of_rounds((const char *[]){"gcore", "-o", "core", number, NULL});
    g_print("%-6s %9ld %9.2f %9.0f %9.2f %12.2fx\n", label, count, ours.seconds,
            ours.peak_bytes / MIB, peer.seconds, ours.seconds / peer.seconds);
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
    close(input);
    g_autofree char *core = g_strconcat("core.", number, NULL);
    unlink(core);
}

void bench_running_process(void)
{
    g_print("\nA running process with about 1 KiB of heap for each block; best of %d\n", ROUNDS);
    g_print("%-6s %9s %9s %9s %9s %13s\n", "", "blocks", "leaks, s", "MiB", "gcore, s",
            "leaks/gcore");
    for (long count = 100000; count <= 1000000; count *= 10) {
        print_row("C", "optimized", count);
        print_row("Swift", "swift", count);
    }
}
