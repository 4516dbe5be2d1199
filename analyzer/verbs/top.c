/* blockprof top: the hot spots of a running process, as they change. */
#include "analyzer/base/processes.h"
#include "analyzer/live/live_profile.h"
#include "analyzer/live/screen.h"
#include "analyzer/live/state_files.h"
#include "analyzer/live/top_table.h"
#include "analyzer/verbs/verbs.h"
#include "analyzer/views/view.h"

#include <stdlib.h>

enum { BATCH_ROWS = 20, LONGEST_INTERVAL_S = 3600 };
static const double shortest_interval_s = 0.01;

struct session {
    pid_t pid;
    int64_t interval_us, readings; /* 0 readings is no limit */
    int order;
    bool batch;
    struct bp_view_options view;
    struct bp_symbol_options symbols;
    struct bp_watch watch;
};

static bool parse_interval(const char *word, int64_t *interval_us, struct bp_error *err)
{
    char *end;
    double seconds = g_ascii_strtod(word, &end);
    if (*end || !(seconds >= shortest_interval_s && seconds <= LONGEST_INTERVAL_S))
        return bp_fail(err, "--interval needs seconds from %g to %d, not '%s'", shortest_interval_s,
                       LONGEST_INTERVAL_S, word);
    *interval_us = (int64_t)(seconds * G_USEC_PER_SEC);
    return true;
}

static bool parse(struct session *session, int argc, char **argv, struct bp_error *err)
{
    const char *interval = "1";
    const struct bp_option options[] = {
        {"interval", 'd', "SECONDS", "time between readings (default: 1)", .text = &interval},
        {"count", 'n', "N", "print N readings, then stop", .number = &session->readings},
        {"batch", 'b', NULL, "print each reading below the last, as it does into a pipe",
         .flag = &session->batch},
        {"sort", 's', NULL, "the order of the rows (default: copies)", .choice = &session->order,
         .choices = bp_top_order_names},
        {"top", 0, "N", "show N rows; 0 shows all", .number = &session->view.top},
        BP_SYMBOL_OPTIONS(&session->symbols),
        {0},
    };
    const struct bp_usage usage = {
        .synopsis = "[OPTION...] PID",
        .description =
            "Shows the hot spots and live blocks of a profiled process and its descendants as\n"
            "they change, and marks the sites whose live count keeps growing. On a terminal, the\n"
            "keys c, b, l, g, w and r sort, and q quits. The process is not disturbed.\n",
        .examples = "blockprof top $(pidof server)\n"
                    "blockprof top --count 60 --interval 10 --sort growth 4242 > server.log\n",
        .options = options,
    };
    struct bp_arguments arguments;
    if (!bp_parse_options(&usage, argc, argv, &arguments, err))
        return false;
    return bp_parse_pid(&arguments, &session->pid, err) &&
           parse_interval(interval, &session->interval_us, err) &&
           bp_check_symbol_options(&session->symbols, err);
}

static bool take_reading(struct session *session, struct bp_error *err)
{
    int64_t now_us = g_get_monotonic_time();
    struct bp_profile *profile =
        bp_read_live_profile(session->pid, session->watch.profile, &session->symbols, err);
    if (profile)
        bp_watch_update(&session->watch, profile, now_us);
    return profile;
}

static void put_table(struct session *session, FILE *out, size_t rows, size_t width)
{
    struct bp_pen pen = {out, session->watch.profile, bp_wants_colour(stdout), false};
    bp_put_top_table(&pen, &session->watch, &(struct bp_top_layout){session->order, rows, width});
}

/* These two return false when a reading failed. */
static bool print_readings(struct session *session, struct bp_error *err)
{
    for (int64_t taken = 1;; taken++) {
        put_table(session, stdout,
                  bp_rows_shown(&session->view, BATCH_ROWS, session->watch.spot_count), SIZE_MAX);
        if (fflush(stdout) != 0 || taken == session->readings)
            return true;
        g_usleep((gulong)session->interval_us);
        if (!take_reading(session, err))
            return false;
        putchar('\n');
    }
}

static void draw(struct session *session)
{
    char *text = NULL;
    struct winsize screen = bp_screen_size();
    size_t size, room = (size_t)MAX(screen.ws_row, BP_TOP_OTHER_LINES + 2) - BP_TOP_OTHER_LINES - 1;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return;
    put_table(session, out, bp_rows_shown(&session->view, room, room), screen.ws_col);
    fprintf(out, "Sorted by %s.  c copies  b bytes  l live  g growth  w wait  r run  q quit",
            bp_top_order_names[session->order]);
    fclose(out);
    bp_screen_show(text);
    free(text);
}

static bool show_readings(struct session *session, struct bp_screen *screen, struct bp_error *err)
{
    for (int64_t deadline_us = g_get_monotonic_time() + session->interval_us;;) {
        draw(session);
        int key = bp_screen_wait(screen, deadline_us);
        if (key == 'q' || key == BP_SCREEN_QUIT)
            return true;
        for (int order = 0; bp_top_order_names[order]; order++) {
            if (key == bp_top_order_names[order][0])
                session->order = order;
        }
        if (key != BP_SCREEN_TIMEOUT)
            continue;
        if (!take_reading(session, err))
            return false;
        deadline_us = g_get_monotonic_time() + session->interval_us;
    }
}

/* A process gives up its state file a moment before it ends. */
static bool has_ended(pid_t pid)
{
    struct bp_error ignored = {0};
    g_autoptr(GPtrArray) paths = bp_find_state_files(pid, &ignored);
    return !paths;
}

static int follow(struct session *session, struct bp_error *err)
{
    struct bp_screen screen;
    bool whole_screen = !session->batch && !session->readings && bp_screen_open(&screen);
    bool stopped =
        whole_screen ? show_readings(session, &screen, err) : print_readings(session, err);
    if (whole_screen)
        bp_screen_close(&screen);
    if (ferror(stdout)) {
        bp_fail(err, "cannot write the output");
        return BP_EXIT_ERROR;
    }
    if (stopped)
        return 0;
    if (!has_ended(session->pid))
        return BP_EXIT_ERROR;
    *err = (struct bp_error){0};
    printf("Process %d has ended, or is no longer profiled.\n", session->pid);
    return 0;
}

int bp_verb_top(int argc, char **argv, struct bp_error *err)
{
    struct session session = {.view.top = BP_TOP_DEFAULT};
    if (!parse(&session, argc, argv, err) || !take_reading(&session, err))
        return BP_EXIT_ERROR;
    int status = follow(&session, err);
    bp_watch_clear(&session.watch);
    bp_symbol_options_clear(&session.symbols);
    return status;
}
