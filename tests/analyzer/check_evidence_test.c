/* The gate never passes for lack of evidence, and does not call a whole record incomplete. */
#include "analyzer/launch/roster.h"
#include "preload/format/roster_format.h"
#include "tests/analyzer/check_support.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

TestSuite(check_evidence, .init = build_subject);

Test(check_evidence, nothing_profiled_is_no_verdict)
{
    expect_contains(CHECK(2, "--", "true"), "Blocks");
    CHECK(2, "--", "false");
    CHECK(2, "--", "./subject");
    expect_contains(CHECK(2, "--", "./absent"), "absent");
    expect_contains(CHECK(2, scratch_mkdir("empty")), "holds no profiles");
}

Test(check_evidence, a_static_program_is_no_verdict_whatever_it_starts)
{
    const char *program = program_build((struct program){SUBJECT_SOURCE, .flags = "-static"});
    expect_contains(CHECK(2, "--", program, "leak"), "statically linked");
    expect_contains(CHECK(2, "--", program, "leak", "run-subject"), "statically linked");
}

Test(check_evidence, a_setuid_program_is_no_verdict)
{
    enum { NOBODY = 65534 };
    const char *program = scratch_path("subject");
    if (chown(program, NOBODY, NOBODY) != 0)
        cr_skip_test("only root can make a program that is setuid to another user");
    cr_assert_eq(chmod(program, S_ISUID | 0755), 0);
    expect_contains(CHECK(2, "--", program, "leak"), "setuid");
}

Test(check_evidence, a_runtime_that_cannot_be_reached_is_no_verdict_even_beside_a_clean_process)
{
    const char *suite = "./subject clean; ./own leak";
    for (const char *const *flags = LIST("-s", "-static", "-static -s"); *flags; flags++) {
        const char *all = scratch_printf("%s -no-pie -l:libBlocksRuntime.a", *flags);
        program_build((struct program){SUBJECT_SOURCE, all, RUNTIME_NONE, .name = "own"});
        expect_contains(CHECK(2, "--", "./own", "leak"), "statically");
        expect_contains(CHECK(2, "--", "sh", "-c", suite), "statically");
        CHECK(0, "--ignore-program", "/own$", "--", "sh", "-c", suite);
        CHECK(2, "--ignore-program", "/own$", "--", "./own", "leak");
    }
}

Test(check_evidence, programs_that_are_linked_to_or_missing_cause_no_doubt)
{
    RUN_OK("cp", "subject", "other");
    CHECK(0, "--", "sh", "-c", "ln -s subject link; ./link clean; ./other; ./absent; true");
}

Test(check_evidence, nothing_temporary_is_left)
{
    g_setenv("TMPDIR", scratch_mkdir("tmp"), TRUE);
    CHECK(1, "--", "./subject", "leak");
    CHECK(2, "--", "./absent");
    cr_expect_null(scratch_list("tmp")[0]);
}

Test(check_evidence, a_truncated_profile_is_no_verdict_unless_another_has_findings)
{
    const char *whole = scratch_read(RECORD("clean"));
    scratch_write("all/cut.json", scratch_printf("%.*s", (int)strlen(whole) / 2, whole));
    expect_contains(CHECK(2, "all/cut.json"), "truncated");
    scratch_write("all/clean.json", whole);
    expect_contains(CHECK(2, "all"), "cut.json");
    scratch_write("all/leak.json", scratch_read(RECORD("leak")));
    expect_contains(CHECK(1, "all"), "cut.json");
}

Test(check_evidence, a_killed_process_is_no_verdict_unless_that_is_allowed)
{
    const char *suite = "./subject keep die; ./subject clean";
    expect_contains(CHECK(2, "--", "sh", "-c", suite), "--allow-killed");
    expect_contains(CHECK(2, "--", "./subject", "keep", "abort"), "killed before its leak verdict");
    CHECK(0, "--allow-killed", "--", "sh", "-c", suite);
    CHECK(2, "--allow-killed", "--", "sh", "-c", "./subject keep die; true");
    CHECK(1, "--", "./subject", "over-release", "die");
}

Test(check_evidence, a_process_left_running_is_judged_as_it_stands)
{
    const char *suite = "touch hold; ./subject clean; (./subject keep linger &) | head -n 1";
    CHECK(0, "--", "sh", "-c", suite);
    expect_contains(CHECK(1, "--", "sh", "-c", "(./subject leak linger &) | head -n 1"),
                    "error[leak]");
}

Test(check_evidence, a_process_left_running_may_have_any_name)
{
    RUN_OK("cp", "subject", "caf\xe9");
    expect_contains(CHECK(0, "--", "sh", "-c", "touch hold; (./caf* keep linger &) | head -n 1"),
                    "in 1 process");
}

Test(check_evidence, a_process_that_is_about_to_end_is_waited_for)
{
    CHECK(1, "--", "sh", "-c",
          "touch hold; (./subject leak linger &) | head -n 1; (sleep 0.2; rm hold) &");
}

Test(check_evidence, a_hangup_interrupts_the_run_unless_it_is_ignored)
{
    const char *suite = "trap '' HUP; sh -c \"kill -HUP $PPID\"; ./subject clean";
    struct outcome plain =
        RUN("env", "--default-signal=HUP", PATH_BLOCKPROF, "check", "--", "sh", "-c", suite);
    cr_expect_eq(plain.status, 2);
    expect_contains(plain.err, "the run was interrupted");
    RUN_OK("nohup", PATH_BLOCKPROF, "check", "--", "sh", "-c", suite);
}

Test(check_evidence, other_endings_have_a_verdict)
{
    CHECK(0, "--", "./subject", "keep", "spawn");
    CHECK(0, "--", "./subject", "keep", "exec");
    CHECK(0, "--", "./subject", "keep", "_exit");
    CHECK(1, "--", "./subject", "leak", "exec");
    CHECK(1, "--", "./subject", "leak", "_exit");
}

Test(check_evidence, lost_tallies_or_a_failed_scan_are_no_verdict)
{
    const char *profile = RECORD("keep");
    expect_contains(CHECK(2, with_jq(".processes[0].dropped = 3", profile)), "dropped events");
    expect_contains(CHECK(2, with_jq(".processes[0].verdict = false", profile)),
                    "without a leak verdict");
}

Test(check_evidence, the_programs_own_runtime_hides_only_late_uses)
{
    expect_contains(CHECK(2, "--runtime", "host", "--", "./subject", "keep"), "own Blocks runtime");
    CHECK(1, "--runtime", "host", "--", "./subject", "leak");
    CHECK(0, "--runtime", "host", "--fail-on", "stack-escape", "--", "./subject", "leak");
}

Test(check_evidence, stale_profiles_never_count)
{
    const char *leak = RECORD("leak"), *clean = RECORD("clean");
    scratch_write("blockprof.subject.1.json", scratch_read(leak));
    g_setenv("TMPDIR", scratch_folder(), TRUE);
    CHECK(0, "--", "./subject", "clean");
    CHECK(2, "--", "true");
    program_build((struct program){SUBJECT_SOURCE, "-O1 -g", .name = "subject"});
    expect_contains(CHECK(2, clean), "stale");
}

/* Saving the profile makes it read every module's symbols. */
Test(check_evidence, symbols_that_are_left_unread_change_no_verdict)
{
    cr_assert_eq(link(scratch_path("subject"), scratch_path("swift-build")), 0);
    const char *clean = RECORD("clean");
    const char *leaky_tool = preload_one(LIST("./swift-build", "leak"));
    cr_expect_str_eq(CHECK(0, clean), CHECK(0, "-o", "saved.json", clean));
    const char *verdict = CHECK(1, leaky_tool);
    expect_contains(verdict, "gate_subject.c:");
    cr_expect_str_eq(verdict, CHECK(1, "-o", "saved.json", leaky_tool));
}

/* With pages of 64 KiB, every pipe is this large. */
Test(roster, takes_all_that_a_large_pipe_holds)
{
    enum { RUNS = 20000 };
    struct bp_roster roster;
    cr_assert(bp_roster_open(&roster, scratch_folder(), &(struct bp_error){0}));
    cr_assert_gt(fcntl(roster.pipe, F_SETPIPE_SZ, 1 << 18), 0);
    for (int pid = 1; pid <= RUNS; pid++) {
        struct bp_roster_entry entry = {pid, BP_ROSTER_USES_BLOCKS, BP_CAVEAT_LOST, 0};
        cr_assert_eq(write(roster.pipe, &entry, sizeof entry), sizeof entry);
    }
    g_autoptr(bp_profile) profile = bp_profile_new();
    bp_roster_read(&roster);
    bp_roster_add_missing(&roster, profile);
    bp_roster_close(&roster);
    cr_expect_eq(profile->process_count, RUNS);
}
