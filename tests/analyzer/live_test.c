/* top and snapshot, on processes that are running. */
#include "tests/analyzer/views_support.h"

#include <sys/stat.h>
#include <unistd.h>

static struct running server;

static void build_server(void)
{
    build_view_program("server", NULL);
}

/* The server also leaves by itself after a minute, should a test fail before this. */
static void stop_server(void)
{
    scratch_write("stop", "");
    cr_expect_eq(command_finish(server).status, 0);
}

TestSuite(live, .init = build_server);

/* Returns its pid. */
static const char *start_server_in(const char *folder, const char *mode)
{
    server = command_start((struct command){
        .argv = LIST("./server", mode),
        .env = LIST("LD_PRELOAD=" PATH_PRELOAD,
                    scratch_printf("BLOCKPROF_OUTPUT=%s/%%p.json", scratch_mkdir(folder))),
    });
    return await_file("ready");
}

static const char *start_server(const char *mode)
{
    return start_server_in("profiles", mode);
}

static json_t *snapshot_of(const char *pid, const char *file)
{
    OUTPUT_OF("snapshot", pid, "-o", file);
    return report_json(scratch_path(file));
}

Test(live, a_snapshot_is_exact_private_symbolized_and_accuses_nobody)
{
    json_t *report = snapshot_of(start_server("idle"), "now.json");
    stop_server();
    cr_expect_eq(integer_at(report, "totals.copies"), 1000);
    cr_expect_eq(integer_at(report, "totals.live_blocks"), 10);
    cr_expect_eq(json_array_size(json_at(report, "findings")), 0);
    expect_text(string_at(report, "processes.0.ending"), "running");
    RUN_OK("rm", "server");
    expect_contains(OUTPUT_OF("report", "now.json"), "in churn");
    struct stat status;
    cr_assert_eq(stat(scratch_path("now.json"), &status), 0);
    cr_expect_eq(status.st_mode & 0777, 0600);
    cr_expect_eq(integer_at(report_json(scratch_path("profiles")), "totals.copies"), 1000);
}

Test(live, two_snapshots_show_what_grew)
{
    const char *pid = start_server("busy");
    json_int_t before = integer_at(snapshot_of(pid, "old.json"), "totals.live_blocks");
    while (integer_at(snapshot_of(pid, "new.json"), "totals.live_blocks") < before + 20)
        g_usleep(POLL_US);
    stop_server();
    json_t *diff = parse_json(OUTPUT_OF("diff", "-f", "json", "old.json", "new.json"));
    expect_contains(string_at(diff, "hot_spots.1.label"), "in hoard");
    cr_expect_gt(integer_at(diff, "hot_spots.1.new.live"),
                 integer_at(diff, "hot_spots.1.old.live"));
    cr_expect_eq(RUN((PATH_BLOCKPROF), "diff", "--fail-on", "live", "old.json", "new.json").status,
                 1);
}

Test(live, a_forked_child_is_not_taken_for_its_parent)
{
    const char *parent = start_server("fork"), *child = await_file("child");
    cr_expect_eq(integer_at(snapshot_of(child, "child.json"), "totals.copies"), 7);
    json_t *family = snapshot_of(parent, "family.json");
    cr_expect_eq(integer_at(family, "totals.copies"), 1007);
    cr_expect_eq(integer_at(family, "totals.processes"), 2);
    stop_server();
}

Test(live, the_pid_of_blockprof_run_stands_for_its_command)
{
    server =
        command_start((struct command){.argv = LIST((PATH_BLOCKPROF), "run", "./server", "idle")});
    await_file("ready");
    json_t *report = snapshot_of(scratch_printf("%d", server.pid), "now.json");
    cr_expect_eq(integer_at(report, "totals.copies"), 1000);
    stop_server();
}

Test(live, the_state_file_is_found_under_an_odd_name_with_no_main_thread)
{
    const char *pid = start_server_in("two\nlines \xff (deleted)", "lonely");
    cr_expect_eq(integer_at(snapshot_of(pid, "now.json"), "totals.copies"), 1000);
    stop_server();
}

Test(live, a_process_whose_main_thread_has_left_is_not_taken_for_killed)
{
    const char *status = scratch_printf("/proc/%s/status", start_server("lonely"));
    for (int polls = 0; !strstr(scratch_read(status), "zombie"); polls++) {
        cr_assert_lt(polls, POLLS, "the main thread never left");
        g_usleep(POLL_US);
    }
    expect_text(string_at(REPORT_JSON("profiles"), "processes.0.ending"), "running");
    stop_server();
}

Test(live, a_deleted_state_file_is_read_or_named_as_the_cause)
{
    const char *pid = start_server("idle");
    RUN_OK("rm", scratch_list("profiles")[0]);
    struct outcome outcome = RUN((PATH_BLOCKPROF), "top", "-n", "1", pid);
    if (outcome.status == 0)
        expect_contains(outcome.out, "1,000 blocks");
    else
        expect_refusal(outcome, "was deleted");
    stop_server();
}

Test(live, top_marks_only_the_site_that_grows_and_keeps_it_in_view)
{
    const char *pid = start_server("busy");
    const char *out = OUTPUT_OF("top", "--count", "8", "--interval", "0.1", pid);
    expect_contains(OUTPUT_OF("top", "-n", "8", "-d", "0.1", "--top", "1", pid), "GROWING");
    stop_server();
    cr_expect(g_regex_match_simple("GROWING server.c:\\d+, in hoard", out, 0, 0), "%s", out);
    cr_expect(!g_regex_match_simple("GROWING.*churn", out, 0, 0), "%s", out);
    expect_lacks(out, "\033");
}

Test(live, top_shows_no_rate_for_an_idle_process)
{
    const char *out = OUTPUT_OF("top", "-n", "6", "-d", "0.02", start_server("idle"));
    stop_server();
    expect_contains(out, "Copied  1,000 blocks (0/s)");
    expect_contains(out, "Live    10 blocks (0/s), 400 B");
    expect_lacks(out, "GROWING");
}

Test(live, top_ends_when_the_process_does)
{
    const char *pid = start_server("idle");
    const char *script = scratch_printf("'%s' top -d 0.02 %s | { read line; touch stop; cat; }",
                                        PATH_BLOCKPROF, pid);
    struct outcome top = RUN_OK("sh", "-c", script);
    stop_server();
    expect_contains(top.out, "has ended");
    expect_text(top.err, "");
}

#define TMUX(...) output_of(LIST("tmux", "-S", "tmux.socket", "-f", "/dev/null", __VA_ARGS__))

static const char *await_screen(const char *part)
{
    for (int polls = 0;; polls++) {
        const char *screen = TMUX("capture-pane", "-p");
        if (strstr(screen, part))
            return screen;
        cr_assert_lt(polls, POLLS, "\"%s\" never appeared in:\n%s", part, screen);
        g_usleep(POLL_US);
    }
}

Test(live, top_takes_keys_and_gives_the_terminal_back)
{
    require_tool("tmux");
    const char *script =
        scratch_printf("echo earlier; modes=$(stty -g); '%s' top %s; echo status $?;"
                       "[ $(stty -g) = $modes ] && echo restored; timeout --foreground 60 cat",
                       PATH_BLOCKPROF, start_server("idle"));
    TMUX("new-session", "-d", "-x", "80", "-y", "24", "sh", "-c", script);
    expect_lacks(await_screen("Sorted by copies"), "earlier");
    TMUX("send-keys", "l");
    const char *screen = await_screen("Sorted by live");
    cr_expect(g_regex_match_simple("in hoard.*in churn", screen, G_REGEX_DOTALL, 0), "%s", screen);
    TMUX("send-keys", "r");
    screen = await_screen("Sorted by run");
    expect_contains(screen, "wait    run/s  where");
    expect_contains(screen, "in churn");
    TMUX("send-keys", "q");
    expect_contains(await_screen("restored"), "earlier\nstatus 0\n");
    TMUX("kill-server");
    stop_server();
}

Test(live, mistakes_are_named)
{
    EXPECT_REFUSAL("not a process ID", "top", "server");
    EXPECT_REFUSAL("one process ID", "snapshot");
    EXPECT_REFUSAL("no process 2147483647", "snapshot", "2147483647");
    EXPECT_REFUSAL("not being profiled", "top", scratch_printf("%d", getpid()));
    EXPECT_REFUSAL("--interval", "top", "-d", "0", "1");
    EXPECT_REFUSAL("absent/now.json", "snapshot", start_server("idle"), "-o", "absent/now.json");
    stop_server();
}
