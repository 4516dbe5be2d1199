/* blockprof diff: what changed between two profiles, and whether that is a regression. */
#include "analyzer/base/output.h"
#include "analyzer/diff/diff_view.h"
#include "analyzer/diff/threshold.h"
#include "analyzer/html/html.h"
#include "analyzer/profile/charge.h"
#include "analyzer/symbols/symbolize.h"
#include "analyzer/verbs/verbs.h"
#include "analyzer/views/pen.h"

enum { EXIT_REGRESSION = 1 };

static const char *const format_names[] = {"text", "json", "markdown", "html", NULL};
static const char *const extensions[] = {"txt", "json", "md", "html", NULL};
static bp_diff_view *const views[] = {bp_write_text_diff, bp_write_json_diff,
                                      bp_write_markdown_diff, bp_write_html_diff};

static const char *const grouping_names[] = {"site", "literal", NULL};
static const enum bp_grouping groupings[] = {BP_GROUP_BY_SITE, BP_GROUP_BY_LITERAL};

static const char *const ranking_names[] = {"copies", "bytes", "wait", "run", NULL};
static const enum bp_ranking rankings[] = {BP_RANK_BY_COPIES, BP_RANK_BY_BYTES, BP_RANK_BY_WAIT,
                                           BP_RANK_BY_RUN};

struct request {
    int format, grouping, ranking;
    const char *output, *percent, *fail_on;
    struct bp_threshold threshold;
    struct bp_view_options view;
    struct bp_symbol_options symbols;
    struct bp_arguments arguments;
};

static bool parse(struct request *request, int argc, char **argv, struct bp_error *err)
{
    const struct bp_option options[] = {
        {"format", 'f', NULL, "default: as the output's extension says, or text",
         .choice = &request->format, .choices = format_names},
        {"output", 'o', "FILE", "write here instead of to standard output",
         .text = &request->output},
        {"threshold", 0, "PERCENT", "exit with 1 if a total grew by more, or an error appeared",
         .text = &request->percent},
        {"fail-on", 0, "LIST",
         "what counts (default: copies,bytes,leaked,findings); also peak, live, wait, run",
         .text = &request->fail_on},
        {"group", 'g', NULL, "what to compare (default: site)", .choice = &request->grouping,
         .choices = grouping_names},
        {"sort", 's', NULL, "which change ranks hot spots (default: copies)",
         .choice = &request->ranking, .choices = ranking_names},
        {"top", 'n', "N", "show N changed hot spots; 0 shows all", .number = &request->view.top},
        BP_SYMBOL_OPTIONS(&request->symbols),
        {0},
    };
    const struct bp_usage usage = {
        .synopsis = "[OPTION...] OLD NEW",
        .description =
            "Shows what grew, shrank, appeared and was fixed between two profiles, which may be\n"
            "of different builds. Each is a file or a folder. With --threshold or --fail-on, the\n"
            "status is 1 for a regression, and 2 if NEW is too incomplete to rule one out.\n",
        .examples = "blockprof diff main.json branch.json\n"
                    "blockprof diff --threshold 5 --format markdown main.json branch.json\n"
                    "blockprof diff --format html -o diff.html monday.json friday.json\n",
        .options = options,
    };
    return bp_parse_options(&usage, argc, argv, &request->arguments, err) &&
           bp_parse_threshold(&request->threshold, request->percent, request->fail_on, err);
}

static bool write_diff(struct request *request, const struct bp_diff *diff, struct bp_error *err)
{
    struct bp_output output;
    if (!bp_output_open(&output, request->output, BP_OUTPUT_SHARED, err))
        return false;
    request->view.colour = bp_wants_colour(output.stream);
    int format = bp_output_format(request->format, request->output, extensions);
    views[format](output.stream, diff, &request->view);
    return bp_output_close(&output, err);
}

/* The verdict goes to stderr too where it might not be seen. */
static int exit_status(const struct request *request, const struct bp_diff *diff,
                       struct bp_error *err)
{
    if (diff->doubt) {
        bp_fail(err, "cannot rule out a regression: %s", diff->doubt);
        bp_error_mend(err, "record a complete run");
        return BP_EXIT_ERROR;
    }
    if (diff->regression_count && request->output)
        bp_fail(err, "regression: %s", diff->regressions[0]);
    return diff->regression_count ? EXIT_REGRESSION : 0;
}

static int compare(struct request *request, struct bp_profile *old, struct bp_profile *new,
                   struct bp_error *err)
{
    struct bp_analysis_options options = {groupings[request->grouping], rankings[request->ranking],
                                          BP_NO_ADVICE};
    bp_charge_alike(old, new);
    g_autoptr(bp_analysis) before = bp_analyze(old, &options), after = bp_analyze(new, &options);
    struct bp_diff diff = bp_compare(before, after);
    diff.old_name = bp_profile_text(old, request->arguments.operands[0]);
    diff.new_name = bp_profile_text(new, request->arguments.operands[1]);
    if (request->percent || request->fail_on)
        bp_apply_threshold(&diff, &request->threshold);
    int status = write_diff(request, &diff, err) ? exit_status(request, &diff, err) : BP_EXIT_ERROR;
    bp_diff_clear(&diff);
    return status;
}

int bp_verb_diff(int argc, char **argv, struct bp_error *err)
{
    struct request request = {.format = BP_NONE, .view.top = BP_TOP_DEFAULT};
    if (!parse(&request, argc, argv, err))
        return BP_EXIT_ERROR;
    if (request.arguments.operand_count != 2)
        return bp_usage_error(argv[0], "diff needs two profiles, OLD and NEW", err);
    char **paths = request.arguments.operands;
    if (!bp_output_spares(request.output, paths, 2, err) || !bp_output_check(request.output, err))
        return BP_EXIT_ERROR;
    g_autoptr(bp_profile) old = bp_open_profiles(&paths[0], 1, &request.symbols, err);
    g_autoptr(bp_profile) new = old ? bp_open_profiles(&paths[1], 1, &request.symbols, err) : NULL;
    bp_symbol_options_clear(&request.symbols);
    return new ? compare(&request, old, new, err) : BP_EXIT_ERROR;
}
