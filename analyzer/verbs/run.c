/* blockprof run: profiles a command and saves one self-contained profile. */
#include "analyzer/analysis/coverage.h"
#include "analyzer/base/output.h"
#include "analyzer/base/text.h"
#include "analyzer/launch/launch.h"
#include "analyzer/profile/save.h"
#include "analyzer/symbols/symbolize.h"
#include "analyzer/verbs/verbs.h"
#include "analyzer/views/text_summary.h"

#include <sys/wait.h>

struct settings {
    const char *output;
    bool quiet;
    struct bp_launch_options launch;
    struct bp_symbol_options symbols;
};

/* Like the preload's own name, so that no run overwrites another. */
static char *default_output(const struct bp_launch *launch)
{
    const char *name = bp_base_name(launch->program);
    char *path = g_strdup_printf("blockprof.%.100s.%d.json", name, launch->pid);
    for (int copy = 1; g_file_test(path, G_FILE_TEST_EXISTS); copy++) {
        g_free(path);
        path = g_strdup_printf("blockprof.%.100s.%d.%d.json", name, launch->pid, copy);
    }
    return path;
}

static void summarize(struct bp_profile *profile, const char *path)
{
    g_autoptr(bp_analysis) analysis =
        bp_analyze(profile, &(struct bp_analysis_options){.extent = BP_NO_ADVICE});
    struct bp_pen pen = {stderr, profile, .colour = bp_wants_colour(stderr)};
    bp_put_brief(&pen, analysis);
    bool is_plain = !path[strspn(path, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_./+-")];
    g_autofree char *word = is_plain ? g_strdup(path) : g_shell_quote(path);
    bp_put(&pen, BP_PLAIN, "blockprof: for the full report: blockprof report %s\n",
           bp_profile_text(profile, word));
}

static bool is_whole(struct bp_profile *profile, struct bp_error *err)
{
    struct bp_blind_spots spots = bp_find_blind_spots(profile, BP_KINDS_COUNTS, NULL);
    bool whole = true;
    for (size_t i = 0; i < spots.count; i++) {
        const struct bp_blind_spot *spot = &spots.items[i];
        if (strcmp(spot->name, bp_caveat_names[BP_CAVEAT_LOST]) == 0)
            whole = bp_fail(err, "%s", spot->cause) || bp_error_mend(err, "%s", spot->mend);
    }
    g_free(spots.items);
    return whole;
}

/* An empty profile is saved too, so that an older one at that path is not taken for this run's. */
static bool save(struct bp_launch *launch, const struct settings *settings, struct bp_error *err)
{
    g_autoptr(bp_profile) profile = bp_launch_collect(launch, err);
    if (!profile)
        return false;
    bp_symbolize(profile, &settings->symbols);
    g_autofree char *path = settings->output ? g_strdup(settings->output) : default_output(launch);
    if ((profile->process_count || settings->output) && !bp_profile_save(profile, path, err))
        return false;
    if (!profile->process_count)
        bp_launch_explain_silence(launch, err);
    else if (!settings->quiet)
        summarize(profile, path);
    return is_whole(profile, err);
}

static int run(char **command, const struct settings *settings, struct bp_error *err)
{
    if (!bp_check_symbol_options(&settings->symbols, err) ||
        !bp_output_check(settings->output ? settings->output : "./blockprof.json", err))
        return BP_EXIT_ERROR;
    struct bp_launch launch;
    bool lost =
        bp_launch(command, &settings->launch, &launch, err) && !save(&launch, settings, err);
    if (lost)
        bp_launch_keep(&launch, err);
    else
        bp_launch_finish(&launch);
    if (WIFSIGNALED(launch.wait_status))
        return BP_EXIT_BY_SIGNAL + WTERMSIG(launch.wait_status);
    return lost && launch.wait_status == 0 ? BP_EXIT_ERROR : WEXITSTATUS(launch.wait_status);
}

int bp_verb_run(int argc, char **argv, struct bp_error *err)
{
    struct settings settings = {0};
    const struct bp_option options[] = {
        {"output", 'o', "FILE", "the profile (default: blockprof.NAME.PID.json)",
         .text = &settings.output},
        {"quiet", 'q', NULL, "print no summary", .flag = &settings.quiet},
        BP_LAUNCH_OPTIONS(&settings.launch),
        BP_SYMBOL_OPTIONS(&settings.symbols),
        {0},
    };
    const struct bp_usage usage = {
        .synopsis = "[OPTION...] -- COMMAND [ARGUMENT...]",
        .description = "Runs a command, and saves one profile of it and of all that it starts. The "
                       "profile holds\nits own symbols, so it reads the same on any machine. A "
                       "summary goes to stderr, and the\nexit status is the command's.\n",
        .examples = "blockprof run -- ./server --port 8080\n"
                    "blockprof run -o tests.json -- make test\n",
        .options = options,
        .operands = BP_OPERANDS_COMMAND,
    };
    struct bp_arguments arguments;
    int status = BP_EXIT_ERROR;
    if (bp_parse_options(&usage, argc, argv, &arguments, err))
        status = arguments.command ? run(arguments.command, &settings, err)
                                   : bp_usage_error(argv[0], "run needs a command to run", err);
    bp_symbol_options_clear(&settings.symbols);
    return status;
}
