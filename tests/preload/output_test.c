#include "tests/preload/recording.h"
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#define PRELOADED scratch_printf("LD_PRELOAD=%s", PATH_PRELOAD)

static struct outcome run_with(const char *setting, const char *const *argv)
{
    return command_run((struct command){
        .argv = argv, .env = LIST(PRELOADED, setting), .folder = scratch_mkdir("run")});
}

static void expect_one_line(const char *text, const char *part)
{
    expect_contains(text, part);
    cr_expect_str_eq(strchrnul(text, '\n'), "\n", "not one line: %s", text);
}

Test(output, goes_by_default_to_a_private_file_named_for_the_process)
{
    struct outcome outcome =
        run_with("BLOCKPROF_OUTPUT=", LIST(build("events", NULL), "churn", "1"));
    struct stat status;
    cr_expect_str_eq(outcome.out, "churn done\n");
    cr_expect_str_empty(outcome.err);
    cr_assert_eq(count_files("run"), 1);
    cr_expect(
        g_regex_match_simple("/blockprof\\.events\\.[0-9]+\\.json$", scratch_list("run")[0], 0, 0));
    cr_assert_eq(stat(scratch_list("run")[0], &status), 0);
    cr_expect_eq(status.st_mode & 0777, 0600);
}

Test(output, is_nothing_for_a_process_without_blocks)
{
    struct outcome outcome =
        run_with("BLOCKPROF_OUTPUT=", LIST("sh", "-c", "ls / | cat >/dev/null"));
    cr_expect_eq(outcome.status, 0);
    cr_expect_str_empty(outcome.err);
    cr_expect_eq(count_files("run"), 0);
}

Test(output, never_replaces_a_file_or_follows_a_link)
{
    const char *program = build("events", NULL), *victim = scratch_write("victim", "untouched");
    scratch_write("run/old.json", "old");
    cr_assert_eq(symlink(victim, scratch_path("run/link.json")), 0);
    cr_assert_eq(symlink(scratch_path("planted"), scratch_path("run/new.json.state")), 0);
    run_with("BLOCKPROF_OUTPUT=old.json", LIST(program, "churn", "1"));
    run_with("BLOCKPROF_OUTPUT=link.json", LIST(program, "churn", "1"));
    run_with("BLOCKPROF_OUTPUT=new.json", LIST(program, "churn", "1"));
    cr_expect_str_eq(scratch_read("run/old.json"), "old");
    cr_expect_str_eq(scratch_read("victim"), "untouched");
    cr_expect_neq(access(scratch_path("planted"), F_OK), 0);
    cr_expect_eq(count_files("run"), 6, "each run still has its profile");
}

Test(output, a_missing_folder_costs_one_line)
{
    struct outcome outcome =
        run_with("BLOCKPROF_OUTPUT=missing/p.json", LIST(build("events", NULL), "churn", "9"));
    cr_expect_eq(outcome.status, 0);
    cr_expect_str_eq(outcome.out, "churn done\n");
    expect_one_line(outcome.err, "missing/p.json: No such file or directory");
}

Test(output, no_room_for_the_file_costs_one_line)
{
    const char *script = scratch_printf("ulimit -f 8; exec %s churn 9", build("events", NULL));
    struct outcome outcome = run_with("BLOCKPROF_OUTPUT=p.json", LIST("sh", "-c", script));
    cr_expect_eq(outcome.status, 0);
    expect_one_line(outcome.err, "File too large");
    cr_expect_eq(count_files("run"), 0);
}

Test(output, a_mistyped_setting_is_named)
{
    const char *const *argv = LIST(build("events", NULL), "churn", "1");
    expect_one_line(run_with("BLOCKPROF_OUPUT=x", argv).err,
                    "ignoring BLOCKPROF_OUPUT=x: the settings are");
    expect_one_line(run_with("BLOCKPROF_GUARDS=no", argv).err,
                    "BLOCKPROF_GUARDS=no: expected 0 or 1");
}

Test(output, the_exit_code_setting_applies_only_to_a_process_with_errors)
{
    const char *program = build("events", NULL);
    struct outcome leaking = run_with("BLOCKPROF_EXITCODE=23", LIST(program, "leak", "3"));
    cr_expect_eq(leaking.status, 23);
    cr_expect_str_eq(leaking.out, "leak done\n", "buffered output is still flushed");
    cr_expect_eq(run_with("BLOCKPROF_EXITCODE=23", LIST(program, "peaks", "4")).status, 0);
    cr_expect_eq(
        run_with("BLOCKPROF_EXITCODE=23", LIST(build("misuses", NULL), "escape", "1")).status, 23);
}

Test(output, children_can_be_left_out)
{
    const char *program = build("events", NULL);
    run_with("BLOCKPROF_CHILDREN=0", LIST("sh", "-c", scratch_printf("%s churn 1; true", program)));
    cr_expect_eq(count_files("run"), 0);
    run_with("BLOCKPROF_CHILDREN=0", LIST(program, "forked", "1"));
    cr_expect_eq(count_files("run"), 1);
}

Test(output, a_crash_leaves_exact_counts_and_calls_nothing_a_leak)
{
    struct recording run = RECORD(build("events", NULL), "crash", "12");
    cr_expect_eq(run.outcome.signal, SIGSEGV);
    cr_expect_str_eq(string_at(run.process, "ending"), "signal");
    cr_expect(json_is_false(json_at(run.process, "verdict")));
    cr_expect_eq(column_sum(run.process, BP_SITE_COPY, BP_COLUMN_COUNT), 12);
}

static json_t *profile_after_kill(const char *program, const char *folder, gulong delay_us)
{
    struct running running = command_start((struct command){.argv = LIST(program, "busy", "50"),
                                                            .env = LIST(PRELOADED),
                                                            .folder = scratch_mkdir(folder)});
    cr_assert_eq(poll(&(struct pollfd){.fd = running.out_fd, .events = POLLIN}, 1, 30000), 1);
    g_usleep(delay_us);
    kill(running.pid, SIGKILL);
    cr_assert_eq(command_finish(running).signal, SIGKILL);
    const char *saved = scratch_path(scratch_printf("%s.json", folder));
    RUN_OK(PATH_BLOCKPROF, "symbolize", "-o", saved, scratch_path(folder));
    return parse_json(scratch_read(saved));
}

Test(output, sigkill_at_any_moment_leaves_a_consistent_profile)
{
    enum { HELD = 50, MOST_IN_FLIGHT = 4 }; /* two threads, each with a block in a block */
    const char *program = build("events", NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 25; round++) {
        gulong delay_us = g_rand_int_range(random, 0, 1 << g_rand_int_range(random, 4, 16));
        const json_t *process = json_at(
            profile_after_kill(program, scratch_printf("run%d", round), delay_us), "processes.0");
        json_int_t copies = column_sum(process, BP_SITE_COPY, BP_COLUMN_COUNT);
        json_int_t live = copies - column_sum(process, BP_SITE_COPY, BP_COLUMN_FREED);
        json_int_t unreleased = copies - column_sum(process, BP_SITE_RELEASE, BP_COLUMN_COUNT);
        cr_expect(live >= HELD && live <= HELD + MOST_IN_FLIGHT, "%lld live", live);
        cr_expect(unreleased >= HELD && unreleased <= live, "%lld unreleased", unreleased);
        cr_expect(json_is_false(json_at(process, "verdict")));
    }
}
