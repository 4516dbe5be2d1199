/* The launcher: the command runs as it would alone, and its profile is kept however it ends. */
#include "tests/analyzer/tour.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#define PROFILE(...) LIST(PATH_BLOCKPROF, "run", "-o", "out.json", "--", __VA_ARGS__)

static void build(void)
{
    tour_build(NULL);
    scratch_mkdir("tmp");
}

TestSuite(run, .init = build);

static struct outcome run_with(const char *const *argv, const char *setting)
{
    return command_run((struct command){.argv = argv, .env = LIST("TMPDIR=tmp", setting)});
}

static void expect_saved(json_int_t copies, const char *ending)
{
    json_t *report = REPORT_JSON("out.json");
    cr_expect_eq(integer_at(report, "totals.copies"), copies);
    cr_expect_str_eq(string_at(report, "processes.0.ending"), ending);
    cr_expect_null(scratch_list("tmp")[0], "a temporary file was left");
}

Test(run, gives_the_commands_status_and_output_and_a_summary)
{
    struct outcome outcome =
        run_with(PROFILE("sh", "-c", "echo hi; cd /; $OLDPWD/tour leak fail"), NULL);
    cr_expect_eq(outcome.status, 7);
    cr_expect_str_eq(outcome.out, "hi\n");
    expect_contains(outcome.err, "6 copies (228 B) in 1 process; 1 error");
    expect_contains(outcome.err, "blockprof report out.json");
    expect_saved(6, "exit");
    struct stat status;
    cr_assert_eq(stat(scratch_path("out.json"), &status), 0);
    cr_expect_eq(status.st_mode & 0777, 0600);
}

Test(run, names_the_profile_after_the_command_by_default)
{
    cr_expect_str_empty(RUN_OK(PATH_BLOCKPROF, "run", "-q", "./tour", "churn", "-o").err);
    RUN_OK(PATH_BLOCKPROF, "run", "./tour", "churn");
    const char *merged =
        RUN_OK("sh", "-c", "\"$0\" report -fjson blockprof.tour.*.json", PATH_BLOCKPROF).out;
    cr_expect_eq(integer_at(parse_json(merged), "totals.copies"), 200);
}

Test(run, follows_children_unless_told_not_to)
{
    RUN_OK("cp", "tour", ".hidden");
    run_with(PROFILE("sh", "-c", "./tour churn; ./.hidden churn; true"), NULL);
    expect_saved(200, "exit");
    struct outcome alone = RUN_OK(PATH_BLOCKPROF, "run", "--no-children", "-o", "out.json", "sh",
                                  "-c", "./tour churn; true");
    expect_contains(alone.err, "nothing was profiled");
    cr_expect_eq(integer_at(REPORT_JSON("out.json"), "totals.processes"), 0);
}

Test(run, hands_its_options_to_the_preload)
{
    RUN_OK(PATH_BLOCKPROF, "run", "--no-guards", "-o", "a.json", "./tour", "churn");
    cr_expect_str_eq(string_at(REPORT_JSON("a.json"), "notes.0.kind"), "no-guards");
    RUN_OK(PATH_BLOCKPROF, "run", "--runtime", "host", "-o", "b.json", "./tour", "churn");
    cr_expect_str_eq(string_at(REPORT_JSON("b.json"), "notes.0.kind"), "host-runtime");
    struct outcome asked =
        run_with(LIST(PATH_BLOCKPROF, "run", "--runtime", "auto", "printenv", "BLOCKPROF_RUNTIME"),
                 "BLOCKPROF_RUNTIME=host");
    cr_expect_str_eq(asked.out, "auto\n");
}

Test(run, keeps_an_existing_preload_after_its_own)
{
    const char *const *env = LIST("LD_PRELOAD=libm.so.6", "ASAN_OPTIONS=verify_asan_link_order=0");
    struct outcome outcome =
        command_succeed((struct command){.argv = PROFILE("printenv", "LD_PRELOAD"), .env = env});
    cr_expect_str_eq(outcome.out, PATH_PRELOAD ":libm.so.6\n");
}

Test(run, leaves_descriptors_masks_and_ignored_signals_as_they_were)
{
    static const char script[] = "trap '' HUP CHLD; exec \"$@\"";
    static const char state[] = "ls /proc/self/fd; exec grep -E 'Sig(Blk|Ign)' /proc/self/status";
    cr_expect_str_eq(
        RUN_OK("bash", "-c", script, "-", PATH_BLOCKPROF, "run", "bash", "-c", state).out,
        RUN_OK("bash", "-c", script, "-", "bash", "-c", state).out);
}

static void signal_and_expect_profile(int number, int sign, const char *ending)
{
    struct running running;
    pid_t tour =
        tour_start_waiting(PROFILE("./tour", "leak", "wait"), LIST("TMPDIR=tmp"), &running);
    kill(sign ? sign * running.pid : tour, number);
    cr_expect_eq(command_finish(running).signal, number);
    expect_saved(6, ending);
    cr_expect_eq(count_findings(REPORT_JSON("out.json"), "leak") > 0, number != SIGKILL);
}

Test(run, passes_a_signal_on_and_ends_by_it)
{
    signal_and_expect_profile(SIGTERM, 1, "signal");
}

Test(run, saves_the_profile_when_the_whole_group_is_interrupted)
{
    signal_and_expect_profile(SIGINT, -1, "signal");
}

Test(run, saves_the_profile_of_a_killed_command)
{
    signal_and_expect_profile(SIGKILL, 0, "signal");
}

Test(run, does_not_wait_for_a_daemon)
{
    static const char script[] =
        "./tour churn wait >/dev/null 2>&1 & until [ -e ready ]; do sleep 0.01; done";
    struct running running;
    pid_t daemon = tour_start_waiting(PROFILE("sh", "-c", script), LIST("TMPDIR=tmp"), &running);
    expect_contains(command_finish(running).err, "still running");
    expect_saved(100, "running");
    kill(daemon, SIGKILL);
}

Test(run, a_command_that_cannot_start_gets_the_shells_status)
{
    struct outcome missing = run_with(PROFILE("tour"), NULL);
    cr_expect_eq(missing.status, 127);
    cr_expect_str_eq(missing.err,
                     "blockprof: cannot run tour: command not found; did you mean ./tour?\n");
    cr_expect_eq(run_with(PROFILE(scratch_write("plain", "")), NULL).status, 126);
    cr_expect_null(scratch_list("tmp")[0]);
}

Test(run, an_unwritable_output_is_refused_before_the_command_starts)
{
    expect_refusal(RUN(PATH_BLOCKPROF, "run", "-o", "no/out.json", "echo", "ran"), "no/out.json");
    expect_refusal(RUN(PATH_BLOCKPROF, "run", "-o", "tmp", "echo", "ran"), "Is a directory");
    expect_refusal(run_with(PROFILE("echo", "ran"), "TMPDIR=/nonexistent"), "set TMPDIR");
}

Test(run, keeps_the_data_when_the_output_goes_away_during_the_run)
{
    scratch_mkdir("gone");
    struct outcome outcome = run_with(
        LIST(PATH_BLOCKPROF, "run", "-o", "gone/out.json", "sh", "-c", "./tour churn; rmdir gone"),
        NULL);
    const char *kept = scratch_list("tmp")[0];
    cr_assert_not_null(kept);
    kept = scratch_list(kept)[0];
    expect_refusal(outcome, kept);
    cr_expect_eq(integer_at(REPORT_JSON(kept), "totals.copies"), 100);
}

Test(run, a_child_that_becomes_another_user_is_profiled_too)
{
    if (geteuid() != 0)
        cr_skip_test("only root can become another user");
    RUN_OK("cp", PATH_BLOCKPROF, scratch_mkdir("bin"));
    RUN_OK("cp", PATH_PRELOAD, scratch_mkdir("lib"));
    RUN_OK("chmod", "-R", "a+rX", ".");
    run_with(LIST("bin/blockprof", "run", "-o", "out.json", "setpriv", "--reuid", "65534", "./tour",
                  "churn"),
             NULL);
    expect_saved(100, "exit");
}

Test(run, says_why_a_static_program_gave_nothing)
{
    tour_build("-O2 -static");
    expect_contains(run_with(PROFILE("./tour", "churn"), NULL).err, "statically linked");
}

Test(run, finds_its_preload_in_a_moved_prefix_that_the_loader_could_not_name)
{
    const char *bin = scratch_mkdir("my: tools/bin"),
               *lib = scratch_mkdir("my: tools/lib/blockprof");
    const char *moved = scratch_printf("%s/blockprof", bin);
    RUN_OK("cp", PATH_BLOCKPROF, bin);
    expect_refusal(RUN(moved, "preload-path"), "libblockprof.so is in neither");
    RUN_OK("cp", PATH_PRELOAD, lib);
    struct outcome asked = RUN_OK(moved, "preload-path");
    cr_expect_str_eq(asked.out, scratch_printf("%s/libblockprof.so\n", lib));
    expect_contains(asked.err, "LD_PRELOAD cannot hold this path");
    run_with(LIST(moved, "run", "-o", "out.json", "./tour", "churn"), NULL);
    expect_saved(100, "exit");
}
