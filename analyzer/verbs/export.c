/* blockprof export: profiles in the formats of other tools. */
#include "analyzer/export/export.h"
#include "analyzer/base/output.h"
#include "analyzer/symbols/symbolize.h"
#include "analyzer/verbs/verbs.h"

#include <unistd.h>

enum format { PPROF, FOLDED, CSV };
static const char *const format_names[] = {"pprof", "folded", "csv", NULL};

struct request {
    int format, weight, grouping; /* BP_NONE until given */
    const char *output;
    struct bp_symbol_options symbols;
    struct bp_arguments arguments;
};

static bool parse(struct request *request, int argc, char **argv, struct bp_error *err)
{
    const struct bp_option options[] = {
        {"format", 'f', NULL, "what to write", .choice = &request->format, .choices = format_names},
        {"output", 'o', "FILE", "write here instead of to standard output",
         .text = &request->output},
        {"weight", 0, NULL, "what folded stacks count (default: copies)",
         .choice = &request->weight, .choices = bp_measure_names},
        {"group", 'g', NULL, "what a row of CSV stands for (default: site)",
         .choice = &request->grouping, .choices = bp_grouping_names},
        BP_SYMBOL_OPTIONS(&request->symbols),
        {0},
    };
    const struct bp_usage usage = {
        .synopsis = "--format pprof|folded|csv [OPTION...] PROFILE...",
        .description =
            "Converts profiles for other tools. A PROFILE is a file or a folder; several\n"
            "are merged.\n",
        .examples = "blockprof export --format pprof -o app.pb.gz app.json\n"
                    "blockprof export --format folded --weight bytes app.json | flamegraph.pl\n"
                    "blockprof export --format csv --group literal -o blocks.csv app.json\n",
        .options = options,
    };
    return bp_parse_options(&usage, argc, argv, &request->arguments, err);
}

static const char *find_mistake(const struct request *request)
{
    if (request->format == BP_NONE)
        return "export needs --format pprof, folded or csv";
    if (!request->arguments.operand_count)
        return "export needs a profile";
    if (request->weight != BP_NONE && request->format != FOLDED)
        return "--weight is for --format folded; the other formats hold every measure";
    if (request->grouping != BP_NONE && request->format != CSV)
        return "--group is for --format csv";
    if (request->format == PPROF && bp_is_standard_output(request->output) && isatty(STDOUT_FILENO))
        return "pprof is a binary format, so it needs -o FILE or a pipe";
    return NULL;
}

static bool write_export(const struct request *request, struct bp_profile *profile,
                         struct bp_error *err)
{
    struct bp_analysis_options options = {.grouping = MAX(request->grouping, 0),
                                          .extent = request->format == CSV ? BP_NO_ADVICE
                                                                           : BP_NO_HOT_SPOTS};
    g_autoptr(bp_analysis) analysis = bp_analyze(profile, &options);
    struct bp_output output;
    if (!bp_output_open(&output, request->output, BP_OUTPUT_SHARED, err))
        return false;
    if (request->format == PPROF)
        bp_export_pprof(output.stream, analysis);
    else if (request->format == FOLDED)
        bp_export_folded(output.stream, analysis, MAX(request->weight, 0));
    else
        bp_export_csv(output.stream, analysis);
    return bp_output_close(&output, err);
}

int bp_verb_export(int argc, char **argv, struct bp_error *err)
{
    struct request request = {.format = BP_NONE, .weight = BP_NONE, .grouping = BP_NONE};
    if (!parse(&request, argc, argv, err))
        return BP_EXIT_ERROR;
    const char *mistake = find_mistake(&request);
    if (mistake)
        return bp_usage_error(argv[0], mistake, err);
    char **paths = request.arguments.operands;
    size_t count = request.arguments.operand_count;
    if (!bp_output_spares(request.output, paths, count, err) ||
        !bp_output_check(request.output, err))
        return BP_EXIT_ERROR;
    g_autoptr(bp_profile) profile = bp_open_profiles(paths, count, &request.symbols, err);
    bp_symbol_options_clear(&request.symbols);
    return profile && write_export(&request, profile, err) ? 0 : BP_EXIT_ERROR;
}
