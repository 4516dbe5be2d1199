#include "tests/runtime/scenario.h"

SCENARIO_TEST(process_life, "process_life.c", blocks_work_before_and_after_main)
SCENARIO_TEST(process_life, "process_life.c", fork_while_other_threads_copy)
SCENARIO_TEST(process_life, "process_life.c", signal_handlers_interrupt_copies)

static void run_plugin_host(const char *plugin_flags, enum blocks_runtime runtime,
                            const char *scenario)
{
    const char *flags = scratch_printf("-O2 -shared -fPIC %s", plugin_flags);
    const char *plugin = program_build(
        (struct program){.source = PROGRAMS "plugin.cpp", .flags = flags, .runtime = runtime});
    const char *host = program_build(
        (struct program){.source = PROGRAMS "plugin_host.c", .runtime = RUNTIME_NONE});
    command_succeed((struct command){.argv = LIST(host, scenario),
                                     .env = LIST(scratch_printf("PLUGIN=%s", plugin))});
}

Test(process_life, plugin_brings_the_library_and_the_unwinder)
{
    run_plugin_host("", RUNTIME_OURS, "thread_exits_after_unloading");
}

Test(process_life, plugin_holds_the_static_archive)
{
    run_plugin_host("'" PATH_RUNTIME_ARCHIVE "'", RUNTIME_NONE, "thread_exits_after_unloading");
}

Test(process_life, block_without_helpers_outlives_its_plugin)
{
    run_plugin_host("", RUNTIME_OURS, "block_is_released_after_unloading");
}
