/* blockprof snapshot: the profile so far of a running process. */
#include "analyzer/base/output.h"
#include "analyzer/base/processes.h"
#include "analyzer/base/text.h"
#include "analyzer/live/live_profile.h"
#include "analyzer/profile/save.h"
#include "analyzer/verbs/verbs.h"

/* With the time in it, a later snapshot does not replace an earlier one. */
static char *default_name(pid_t pid)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format(now, "%Y%m%d-%H%M%S.%f");
    return g_strdup_printf("snapshot.%d.%s.json", pid, time);
}

static bool take_snapshot(pid_t pid, const char *path, const struct bp_symbol_options *symbols,
                          struct bp_error *err)
{
    if (!bp_check_symbol_options(symbols, err) || !bp_output_check(path, err))
        return false;
    g_autoptr(bp_profile) profile = bp_read_live_profile(pid, NULL, symbols, err);
    if (!profile || !bp_profile_save(profile, path, err))
        return false;
    if (!bp_is_standard_output(path))
        fprintf(stderr, "blockprof: saved a snapshot of %s in %s\n",
                bp_counted((int64_t)profile->process_count, "process").text,
                bp_profile_text(profile, path));
    return true;
}

int bp_verb_snapshot(int argc, char **argv, struct bp_error *err)
{
    const char *output = NULL;
    struct bp_symbol_options symbols = {0};
    const struct bp_option options[] = {
        {"output", 'o', "FILE", "where to save it (default: snapshot.PID.TIME.json)",
         .text = &output},
        BP_SYMBOL_OPTIONS(&symbols),
        {0},
    };
    const struct bp_usage usage = {
        .synopsis = "[OPTION...] PID",
        .description =
            "Saves the profile so far of a running process and its descendants, with symbols and\n"
            "without stopping them. It has no leak verdict: 'blockprof leaks' gives that.\n",
        .examples = "blockprof snapshot 4242 -o before.json\n"
                    "blockprof snapshot 4242 -o after.json\n"
                    "blockprof diff before.json after.json\n",
        .options = options,
    };
    struct bp_arguments arguments;
    pid_t pid;
    if (!bp_parse_options(&usage, argc, argv, &arguments, err) ||
        !bp_parse_pid(&arguments, &pid, err))
        return BP_EXIT_ERROR;
    g_autofree char *path = output ? g_strdup(output) : default_name(pid);
    bool saved = take_snapshot(pid, path, &symbols, err);
    bp_symbol_options_clear(&symbols);
    return saved ? 0 : BP_EXIT_ERROR;
}
