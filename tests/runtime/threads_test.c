#include "tests/runtime/scenario.h"

SCENARIO_TEST(threads, "threads.cpp", racing_first_copy_runs_keep_once)
SCENARIO_TEST(threads, "threads.cpp", shared_references_balance)
SCENARIO_TEST(threads, "threads.cpp", blocks_change_threads_in_bursts)
SCENARIO_TEST(threads, "threads.cpp", try_retain_races_with_the_last_release)

Test(threads, thread_sanitizer_finds_no_race_in_the_runtime_or_its_pool)
{
    const char *flags = scratch_printf(
        "-O1 -g -fsanitize=thread -D_GNU_SOURCE -I'%s/runtime/include' -x c %s '%s' '%s' '%s' '%s'",
        SOURCE_ROOT, RUNTIME_SHARED_SOURCES, source_path("runtime/plain/entry_points.c"),
        source_path("runtime/plain/memory.c"), source_path("runtime/plain/classes.c"),
        source_path(PROGRAMS "unchecked.c"));
    /* The sanitizer of Swift's clang needs libdispatch. The runtime compiled in comes first. */
    enum blocks_runtime libraries = has_libdispatch() ? RUNTIME_SWIFT : RUNTIME_NONE;
    const char *program = program_build(
        (struct program){.source = PROGRAMS "threads.cpp", .flags = flags, .runtime = libraries});
    expect_lacks(RUN_OK(program).err, "ThreadSanitizer");
}
