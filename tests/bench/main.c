/* Usage: bench [NAME...]. A NAME is a section below, or a row of the speed table. */
#include "tests/bench/measure.h"
#include "tests/bench/sections.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static void bench_every_workload(void)
{
    bench_speed(NULL);
}

static const struct {
    const char *name;
    void (*run)(void);
} SECTIONS[] = {
    {"speed", bench_every_workload}, {"programs", bench_programs},
    {"startup", bench_startup},      {"memory", bench_memory},
    {"leak-scan", bench_leak_scan},  {"leaks", bench_running_process},
    {"analyzer", bench_analyzer},    {"merge", bench_merge},
};

static bool is_section(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(SECTIONS); i++)
        if (g_str_equal(name, SECTIONS[i].name))
            return true;
    return false;
}

G_NORETURN static void refuse(const char *name)
{
    g_printerr("bench: \"%s\" is not a row of the speed table, nor one of:", name);
    for (size_t i = 0; i < G_N_ELEMENTS(SECTIONS); i++)
        g_printerr(" %s", SECTIONS[i].name);
    g_printerr("\n");
    exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    const char *const *names = (const char *const *)argv + 1;
    bool names_workloads = false;
    for (const char *const *name = names; *name; name++) {
        if (is_speed_workload(*name))
            names_workloads = true;
        else if (!is_section(*name))
            refuse(*name);
    }

    g_autofree char *folder = g_dir_make_tmp("blockprof-bench-XXXXXX", NULL);
    if (!folder || chdir(folder) != 0) {
        g_printerr("bench: cannot work in %s: %s\n", g_get_tmp_dir(), g_strerror(errno));
        return EXIT_FAILURE;
    }
    if (names_workloads)
        bench_speed(names);
    for (size_t i = 0; i < G_N_ELEMENTS(SECTIONS); i++)
        if (argc == 1 || g_strv_contains(names, SECTIONS[i].name))
            SECTIONS[i].run();
    remove_tree(folder);
    return EXIT_SUCCESS;
}
