/* blockprof report: the analysis of some profiles, in one format. */
#include "analyzer/base/output.h"
#include "analyzer/html/html.h"
#include "analyzer/symbols/symbolize.h"
#include "analyzer/verbs/verbs.h"
#include "analyzer/views/pen.h"
#include "analyzer/views/view.h"

static const char *const format_names[] = {"text", "json", "html", NULL};
static bp_view *const views[] = {bp_write_text_report, bp_write_json_report, bp_write_html_report};

enum { COLOUR_AUTO, COLOUR_ALWAYS, COLOUR_NEVER };
static const char *const colour_names[] = {"auto", "always", "never", NULL};

struct settings {
    const char *output;
    int format, grouping, ranking, colour;
    struct bp_view_options view;
    struct bp_symbol_options symbols;
};

static bool report(const struct bp_arguments *arguments, struct settings *settings,
                   struct bp_error *err)
{
    if (!bp_output_spares(settings->output, arguments->operands, arguments->operand_count, err) ||
        !bp_output_check(settings->output, err))
        return false;
    g_autoptr(bp_profile) profile =
        bp_open_profiles(arguments->operands, arguments->operand_count, &settings->symbols, err);
    struct bp_output output;
    if (!profile || !bp_output_open(&output, settings->output, BP_OUTPUT_SHARED, err))
        return false;
    g_autoptr(bp_analysis) analysis =
        bp_analyze(profile, &(struct bp_analysis_options){settings->grouping, settings->ranking,
                                                          BP_EVERYTHING});
    settings->view.colour = settings->colour == COLOUR_AUTO ? bp_wants_colour(output.stream)
                                                            : settings->colour == COLOUR_ALWAYS;
    views[bp_output_format(settings->format, settings->output, format_names)](
        output.stream, analysis, &settings->view);
    return bp_output_close(&output, err);
}

int bp_verb_report(int argc, char **argv, struct bp_error *err)
{
    struct settings settings = {.format = BP_NONE, .view.top = BP_TOP_DEFAULT};
    const struct bp_option options[] = {
        {"format", 'f', NULL, "default: as the output's extension says, or text",
         .choice = &settings.format, .choices = format_names},
        {"output", 'o', "FILE", "write here rather than to stdout", .text = &settings.output},
        {"group", 'g', NULL, "what a hot spot is (default: site, a line of your code)",
         .choice = &settings.grouping, .choices = bp_grouping_names},
        {"sort", 's', NULL, "what ranks hot spots (default: copies)", .choice = &settings.ranking,
         .choices = bp_ranking_names},
        {"top", 'n', "N", "rows in each ranked list; 0 for all (default: 10; JSON, 1000)",
         .number = &settings.view.top},
        {"full", 0, NULL, "whole stacks, system frames included, and no shortened details",
         .flag = &settings.view.full_stacks},
        {"color", 0, NULL, "default: auto, on a terminal unless NO_COLOR is set",
         .choice = &settings.colour, .choices = colour_names},
        BP_SYMBOL_OPTIONS(&settings.symbols),
        {0},
    };
    const struct bp_usage usage = {
        .synopsis = "[OPTION...] PROFILE...",
        .description = "Shows findings, hot spots, and what each block captures. A PROFILE is a "
                       "file or a folder;\nseveral are merged.\n",
        .examples = "blockprof report profile.json\n"
                    "blockprof report --group stack --sort bytes --top 20 profiles/\n"
                    "blockprof report --format json profile.json | jq .totals\n",
        .options = options,
    };
    struct bp_arguments arguments;
    bool done = bp_parse_options(&usage, argc, argv, &arguments, err) &&
                bp_require_operands(argv[0], &arguments, err) && report(&arguments, &settings, err);
    bp_symbol_options_clear(&settings.symbols);
    return done ? EXIT_SUCCESS : BP_EXIT_ERROR;
}
