#include "analyzer/gate/request.h"

#include "analyzer/base/output.h"
#include "analyzer/gate/source_root.h"

static const char description[] =
    "Decides whether a run was free of block bugs. It never passes for lack of evidence.\n"
    "\n"
    "Exit status: 0 clean; 1 findings or a broken budget; 2 no verdict is possible;\n"
    "3 no findings, but COMMAND failed.\n"
    "\n"
    "KINDS are separated by commas. 'errors' stands for stack-escape, use-after-release,\n"
    "over-release, retain-cycle and leak; 'warnings' for abandoned, possible-leak,\n"
    "dangling-capture and stack-release.\n"
    "'reachable' fails on every block that is not released by exit, and 'none' on no finding.\n";

static const char examples[] =
    "blockprof check -- make test\n"
    "blockprof check --fail-on errors,warnings --max-copies 1M profiles/\n"
    "blockprof check --write-baseline known.json -- ctest\n"
    "blockprof check --baseline known.json --junit blocks.xml -- ctest\n";

static const struct bp_usage leaks_usage = {
    .synopsis = "[OPTION...] PID\n[OPTION...] CORE",
    .description =
        "Finds the lost blocks in a running process or a core file, and says what holds the rest.\n"
        "The process need not be profiled. It is held only while its memory is copied.\n"
        "\n"
        "Exit status: 0 clean; 1 findings; 2 no verdict is possible. KINDS are as for check.\n",
    .examples = "blockprof leaks 4242\n"
                "blockprof leaks -o before.json 4242\n"
                "blockprof leaks core.4242\n"};

static bool parse(struct bp_check_request *request, const char **source_root, int argc, char **argv,
                  struct bp_error *err)
{
    int64_t *limits = request->policy.limits;
    const char **outputs = request->outputs;
    const struct bp_option options[] = {
        {"fail-on", 0, "KINDS", "the findings that fail (default: errors)",
         .list = &request->fail_on},
        {"max-leaked-bytes", 0, "SIZE", "allow leaks up to this size, and fail above it",
         .bytes = &limits[BP_BUDGET_LEAKED_BYTES]},
        {"suppressions", 0, "FILE", "ignore what its KIND:PATTERN lines match (repeatable)",
         .list = &request->suppression_paths},
        {"write-suppressions", 0, "FILE", "write suppressions for what fails",
         .text = &outputs[BP_CHECK_NEW_SUPPRESSIONS]},
        {"baseline", 0, "FILE", "fail only on findings that it does not list",
         .text = &request->baseline_path},
        {"write-baseline", 0, "FILE", "accept this run's findings, and list them there",
         .text = &outputs[BP_CHECK_NEW_BASELINE]},
        {"junit", 0, "FILE", "write JUnit XML", .text = &outputs[BP_CHECK_JUNIT]},
        {"sarif", 0, "FILE", "write SARIF 2.1.0", .text = &outputs[BP_CHECK_SARIF]},
        {"github", 0, NULL, "print annotations for GitHub Actions", .flag = &request->github},
        {"source-root", 0, "DIR", "what their paths start from (default: the git work tree)",
         .text = source_root},
        {"output", 'o', "FILE", "save the profile, for 'blockprof report'",
         .text = &outputs[BP_CHECK_PROFILE]},
        BP_SYMBOL_OPTIONS(&request->gather.symbols),
        /* A scan's options end here. */
        {request->gather.is_scan ? NULL : "max-copies", 0, "N",
         "fail above this many copies, over all processes", .number = &limits[BP_BUDGET_COPIES]},
        {"max-peak-bytes", 0, "SIZE", "fail if a process had more than this alive at once",
         .bytes = &limits[BP_BUDGET_PEAK_BYTES]},
        {"allow-killed", 0, NULL, "accept processes that were killed or left running",
         .flag = &request->policy.allow_killed},
        {"ignore-program", 0, "PATTERN", "accept that these cannot be profiled (repeatable)",
         .list = &request->policy.ignored_programs},
        BP_LAUNCH_OPTIONS(&request->gather.launch),
        {0}};
    struct bp_usage usage = {"[OPTION...] -- COMMAND [ARGUMENT...]\n[OPTION...] PROFILE...",
                             description, examples, options, BP_OPERANDS_PLAIN_OR_COMMAND};
    if (request->gather.is_scan) {
        usage = leaks_usage;
        usage.options = options;
    }
    return bp_parse_options(&usage, argc, argv, &request->arguments, err);
}

size_t bp_count_piped_outputs(const struct bp_check_request *request)
{
    size_t count = request->github;
    for (size_t i = 0; i < BP_CHECK_OUTPUT_COUNT; i++)
        count += g_strcmp0(request->outputs[i], "-") == 0;
    return count;
}

static const char *find_misuse(const struct bp_check_request *request)
{
    const struct bp_arguments *arguments = &request->arguments;
    if (request->gather.is_scan && arguments->operand_count != 1)
        return "leaks needs one process ID or core file";
    if (!arguments->command && !arguments->operand_count)
        return "check needs profiles, or a command after --";
    if (arguments->command && arguments->operand_count)
        return "check takes profiles or a command, not both";
    if (request->baseline_path && request->outputs[BP_CHECK_NEW_BASELINE])
        return "--baseline and --write-baseline do not go together";
    if (bp_count_piped_outputs(request) > 1)
        return "only one output can go to standard output";
    return NULL;
}

static bool check_output(const struct bp_check_request *request, const char *path,
                         struct bp_error *err)
{
    const struct bp_words *rules = &request->suppression_paths;
    const char *const *baseline = &request->baseline_path;
    return bp_output_spares(path, request->arguments.operands, request->arguments.operand_count,
                            err) &&
           bp_output_spares(path, (char *const *)rules->items, rules->count, err) &&
           bp_output_spares(path, (char *const *)baseline, *baseline != NULL, err) &&
           bp_output_check(path, err);
}

static bool choose_kinds(struct bp_check_request *request, struct bp_error *err)
{
    struct bp_policy *policy = &request->policy;
    if (request->fail_on.count)
        return bp_parse_kinds(&request->fail_on, &policy->kinds, err);
    /* A budget for leaks would mean nothing if every leak failed. With a baseline it means that
     * the known ones must not grow, and a new one still fails. */
    bool by_budget =
        policy->limits[BP_BUDGET_LEAKED_BYTES] != BP_NO_LIMIT && !request->baseline_path;
    policy->kinds = by_budget ? BP_KINDS_ERRORS & ~BP_KINDS_LOST : BP_KINDS_ERRORS;
    return true;
}

static bool open_files(struct bp_check_request *request, struct bp_error *err)
{
    for (size_t i = 0; i < BP_CHECK_OUTPUT_COUNT; i++) {
        if (request->outputs[i] && !check_output(request, request->outputs[i], err))
            return false;
    }
    for (size_t i = 0; i < request->suppression_paths.count; i++) {
        if (!bp_suppressions_read(&request->suppressions, request->suppression_paths.items[i], err))
            return false;
    }
    return !request->baseline_path ||
           bp_baseline_read(&request->baseline, request->baseline_path, err);
}

/* Suppressions are tried on reachable blocks too. */
static bool is_only_about_findings(const struct bp_check_request *request)
{
    return !request->outputs[BP_CHECK_PROFILE] && !request->suppressions.count &&
           !bp_kinds_have(request->policy.kinds, BP_FINDING_REACHABLE);
}

bool bp_read_check_request(struct bp_check_request *request, bool is_scan, int argc, char **argv,
                           struct bp_error *err)
{
    *request = (struct bp_check_request){.gather.is_scan = is_scan,
                                         .policy.limits = {BP_NO_LIMIT, BP_NO_LIMIT, BP_NO_LIMIT}};
    const char *source_root = NULL;
    if (!parse(request, &source_root, argc, argv, err))
        return false;
    const char *misuse = find_misuse(request);
    if (misuse) {
        bp_usage_error(argv[0], misuse, err);
        return false;
    }
    request->source_root = bp_find_source_root(source_root, err);
    if (!request->source_root || !choose_kinds(request, err) ||
        !bp_check_symbol_options(&request->gather.symbols, err) || !open_files(request, err))
        return false;
    request->gather.only_findings = is_only_about_findings(request);
    return true;
}

void bp_check_request_clear(struct bp_check_request *request)
{
    bp_suppressions_clear(&request->suppressions);
    bp_trait_list_clear(&request->baseline);
    g_free(request->fail_on.items);
    g_free(request->policy.ignored_programs.items);
    g_free(request->suppression_paths.items);
    bp_symbol_options_clear(&request->gather.symbols);
    g_free(request->source_root);
}
