/* Exit statuses, --fail-on and budgets. */
#include "tests/analyzer/check_support.h"

TestSuite(check_status, .init = build_subject);

Test(check_status, follows_the_contract)
{
    expect_contains(CHECK(0, "--", "./subject", "clean"), "check passed: 10 copies in 1 process");
    expect_contains(CHECK(1, "--", "./subject", "leak"), "gate_subject.c:15");
    expect_contains(CHECK(3, "--", "./subject", "clean", "fail"), "exited with status 7");
    CHECK(1, "--", "./subject", "leak", "fail");
    CHECK(0, RECORD("clean", "fail"));
    CHECK(1, RECORD("clean"), RECORD("cycle"));
}

Test(check_status, leaves_standard_output_to_the_command)
{
    struct outcome outcome =
        RUN((PATH_BLOCKPROF), "check", "--", "sh", "-c", "./subject leak; echo hi");
    cr_expect_str_eq(outcome.out, "hi\n");
}

Test(check_status, warnings_are_shown_and_do_not_fail)
{
    const char *profile = RECORD("stack-release");
    expect_contains(CHECK(0, profile), "stack-release");
    CHECK(1, "--fail-on", "errors, warnings", profile);
    CHECK(1, "--fail-on", "stack-release", "--fail-on", "leak", profile);
}

Test(check_status, fail_on_picks_kinds)
{
    const char *leak = RECORD("leak"), *kept = RECORD("keep");
    expect_contains(CHECK(0, "--fail-on", "over-release", leak), "1 finding not in --fail-on");
    CHECK(1, "--fail-on", "over-release", RECORD("over-release"));
    CHECK(0, kept);
    expect_contains(CHECK(1, "--fail-on", "reachable", kept), "gate_subject.c:15");
    CHECK(1, "--fail-on", "reachable", leak);
    CHECK(0, "--fail-on", "reachable", RECORD("clean"));
}

Test(check_status, budgets_break_one_past_their_limit)
{
    const char *clean = RECORD("clean"), *leak = RECORD("leak");
    CHECK(0, "--max-copies", "10", "--max-peak-bytes", "36", clean);
    expect_contains(CHECK(1, "--max-copies", "9", clean), "copies: 10, over the budget of 9");
    CHECK(1, "--max-peak-bytes", "35", clean);
    CHECK(0, "--max-leaked-bytes", "36", leak);
    CHECK(1, "--max-leaked-bytes", "35", leak);
    CHECK(1, "--max-leaked-bytes", "1k", "--fail-on", "leak", leak);
    CHECK(1, "--max-leaked-bytes", "1k", RECORD("over-release"));
}

Test(check_status, mistakes_are_named_before_the_command_runs)
{
    expect_contains(CHECK(2, "--fail-on", "leek", "--", "touch", "ran"), "'leek'");
    CHECK(2, "--fail-on", "", "--", "touch", "ran");
    expect_contains(CHECK(2, "--junit", "no/such.xml", "--", "touch", "ran"), "no/such.xml");
    expect_contains(CHECK(2, "--baseline", "none.json", "--", "touch", "ran"), "none.json");
    expect_contains(CHECK(2, "profile.json", "--", "touch", "ran"), "not both");
    expect_contains(CHECK(2, "--"), "needs profiles");
    expect_contains(CHECK(2, "touch", "ran"), "put -- before it");
    cr_expect(!g_file_test(scratch_path("ran"), G_FILE_TEST_EXISTS));
}

Test(check_status, the_saved_profile_holds_what_was_suppressed)
{
    CHECK(0, "--suppressions", scratch_write("all.supp", "leak:*"), "-o", "run.json", "--",
          "./subject", "leak");
    CHECK(1, "run.json");
}

Test(check_status, follows_make_into_its_recipes)
{
    scratch_write("Makefile",
                  "test:\n\t./subject clean spawn\n\tcd / && $(CURDIR)/subject $(STEP)\n");
    CHECK(0, "--", "make", "test", "STEP=clean");
    CHECK(1, "--", "make", "test", "STEP=leak");
    CHECK(3, "--", "make", "test", "STEP=fail");
}

Test(check_status, follows_ctest)
{
    require_tool("ctest");
    scratch_write("CTestTestfile.cmake", "add_test(tidy ./subject clean)\n"
                                         "add_test(leaky ./subject leak)\n");
    CHECK(0, "--", "ctest", "-R", "tidy");
    CHECK(1, "--", "ctest", "-j2");
}

Test(check_status, follows_criterions_workers)
{
    const char *source = "tests/analyzer/programs/gate_criterion.c";
    /* BXFI_MAP tells a Criterion binary that it is a worker, as this test is. */
    CHECK(0, "--", "env", "-u", "BXFI_MAP",
          program_build((struct program){source, .flags = "-O0 -g -lcriterion"}));
    CHECK(1, "--", "env", "-u", "BXFI_MAP",
          program_build((struct program){source, .flags = "-O0 -g -lcriterion -DLEAKY"}));
}
