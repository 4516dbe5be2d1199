/* The pool must not hide a program's mistakes from the tools that watch malloc. */
#include "tests/runtime/scenario.h"

static const char *build_mistakes(const char *flags)
{
    return program_build(
        (struct program){.source = PROGRAMS "mistakes.c", .flags = flags, .runtime = RUNTIME_OURS});
}

static struct outcome under_valgrind(const char *program, const char *scenario)
{
    return RUN("valgrind", "-q", "--leak-check=full", "--error-exitcode=9", program, scenario);
}

Test(checkers, valgrind_sees_leaks_and_late_calls)
{
    require_tool("valgrind");
    const char *program = build_mistakes("-O1");
    expect_contains(under_valgrind(program, "leak").err, "are definitely lost");
    expect_contains(under_valgrind(program, "late_call").err, "Invalid read");
    struct outcome correct = under_valgrind(program, "correct");
    cr_expect_eq(correct.status, 0, "%s", correct.err);
}

Test(checkers, address_sanitizer_sees_leaks_and_late_calls)
{
    const char *program = build_mistakes("-O1 -g -fsanitize=address");
    const char *leaks = RUN("env", "ASAN_OPTIONS=symbolize=0", program, "leak").err;
    expect_contains(leaks, "Direct leak of");
    cr_expect(g_regex_match_simple("libBlocksRuntime.*\\n.*/mistakes\\+", leaks, 0, 0),
              "the stack ends in the runtime's own frames:\n%s", leaks);
    expect_contains(RUN(program, "late_call").err, "heap-use-after-free");
    RUN_OK(program, "correct");
}

Test(checkers, leak_sanitizer_sees_leaks)
{
    const char *program = build_mistakes("-O1 -g -fsanitize=leak");
    expect_contains(RUN(program, "leak").err, "Direct leak of");
    RUN_OK(program, "correct");
}

Test(checkers, undone_copies_leave_no_memory_behind)
{
    const char *flags = "-O1 -g -fsanitize=address";
    run_scenario("exceptions.cpp", flags, "throw_among_captures_and_cells");
    run_scenario("exceptions.cpp", flags, "throw_halfway_through_nested_blocks");
}
