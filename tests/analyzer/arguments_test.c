/* A command's arguments may be passwords: they are in no output unless the user asks. */
#include "tests/analyzer/views_support.h"

#include <signal.h>

#define SECRETS "-pHUNTER2", "-u", "admin:HUNTER2", "Server=db;Pwd=HUNTER2", "HUNTER2"

static void build(void)
{
    tour_build(NULL);
    scratch_mkdir("out");
}

TestSuite(arguments, .init = build);

static void keep_messages(const char *name, struct outcome outcome)
{
    scratch_write(scratch_printf("out/%s.log", name),
                  scratch_printf("%s%s", outcome.out, outcome.err));
}

static void expect_no_secret_in_outputs(void)
{
    struct outcome found = RUN("grep", "-rl", "HUNTER2", "out");
    cr_expect_eq(found.status, 1, "an argument is in %s%s", found.out, found.err);
}

Test(arguments, are_in_no_profile_report_or_export)
{
    keep_messages("run",
                  RUN_OK(PATH_BLOCKPROF, "run", "-o", "out/run.json", "./tour", "leak", SECRETS));
    RUN_OK("cp", TOUR_PRELOAD("leak", SECRETS), "out/bare.json");
    for (const char *const *name = LIST("out/r.txt", "out/r.json", "out/r.html"); *name; name++)
        OUTPUT_OF("report", "-o", *name, "out/run.json", "out/bare.json");
    for (const char *const *name = LIST("out/d.md", "out/d.json", "out/d.html"); *name; name++)
        OUTPUT_OF("diff", "-o", *name, "out/run.json", "out/bare.json");
    for (const char *const *format = LIST("csv", "folded", "pprof"); *format; format++)
        OUTPUT_OF("export", "-f", *format, "-o", scratch_printf("out/%s.export", *format),
                  "out/run.json");
    RUN_OK("gzip", "--decompress", "--suffix", ".export", "out/pprof.export");
    expect_no_secret_in_outputs();
    expect_contains(scratch_read("out/r.txt"), "tour and 1 other process");
}

Test(arguments, are_in_nothing_that_the_gate_writes)
{
    struct outcome outcome =
        RUN(PATH_BLOCKPROF, "check", "-o", "out/profile.json", "--junit", "out/junit.xml",
            "--sarif", "out/sarif.json", "--github", "--write-suppressions", "out/rules", "--",
            "sh", "-c", "./tour leak \"$@\" fail", "sh", SECRETS);
    cr_expect_eq(outcome.status, 1);
    keep_messages("failed", outcome);
    outcome = RUN(PATH_BLOCKPROF, "check", "--junit", "out/absent.xml", "--", "./absent", SECRETS);
    cr_expect_eq(outcome.status, 2);
    keep_messages("absent", outcome);
    expect_no_secret_in_outputs();
}

Test(arguments, are_in_no_state_file_or_live_view)
{
    struct running running;
    pid_t pid = tour_start_waiting(LIST("./tour", SECRETS, "leak", "wait"),
                                   LIST("LD_PRELOAD=" PATH_PRELOAD, "BLOCKPROF_OUTPUT=out/p.json"),
                                   &running);
    OUTPUT_OF("snapshot", "-o", "out/snapshot.json", scratch_printf("%d", pid));
    keep_messages("top", RUN_OK(PATH_BLOCKPROF, "top", "-n1", scratch_printf("%d", pid)));
    kill(pid, SIGKILL);
    command_finish(running);
    keep_messages("killed", RUN(PATH_BLOCKPROF, "check", "out/p.json.state"));
    expect_no_secret_in_outputs();
}

Test(arguments, are_recorded_as_they_are_on_request)
{
    RUN_OK(PATH_BLOCKPROF, "run", "--record-arguments", "-o", "run.json", "./tour", "churn",
           "--token=x");
    RUN_OK(PATH_BLOCKPROF, "check", "--record-arguments", "-o", "check.json", "--", "./tour",
           "churn", "--token=x");
    const char *bare = run_preloaded((struct command){.argv = LIST("./tour", "churn", "--token=x"),
                                                      .env = LIST("BLOCKPROF_ARGUMENTS=1")})
                           .profiles;
    for (const char *const *profile = LIST("run.json", "check.json", bare); *profile; profile++)
        expect_contains(REPORT_TEXT(*profile), "./tour churn --token=x");
}
