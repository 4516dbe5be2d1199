/* `blockprof check` and `blockprof leaks`: each gathers evidence, judges it, and writes the verdict
 * in each format asked for. */
#include "analyzer/base/output.h"
#include "analyzer/base/progress.h"
#include "analyzer/gate/formats/formats.h"
#include "analyzer/gate/request.h"
#include "analyzer/gate/suppress.h"
#include "analyzer/profile/save.h"
#include "analyzer/verbs/verbs.h"

static bool write_text(const char *path, const char *text, struct bp_error *err)
{
    struct bp_output output;
    if (!bp_output_open(&output, path, BP_OUTPUT_SHARED, err))
        return false;
    fputs(text, output.stream);
    return bp_output_close(&output, err);
}

/* Does nothing without a path. */
static bool write_verdict(const char *path, bp_verdict_format *format,
                          const struct bp_verdict *verdict, struct bp_error *err)
{
    struct bp_output output;
    if (!path)
        return true;
    if (!bp_output_open(&output, path, BP_OUTPUT_SHARED, err))
        return false;
    format(output.stream, verdict);
    return bp_output_close(&output, err);
}

static void write_baseline(FILE *out, const struct bp_verdict *verdict)
{
    bp_baseline_write(out, &verdict->traits);
}

/* The saved profile is whole. Whatever comes after sees only what was not suppressed. */
static bool save_and_suppress(struct bp_check_request *request, struct bp_gathered *gathered,
                              struct bp_error *err)
{
    struct bp_profile *profile = gathered->profile;
    const char *path = request->outputs[BP_CHECK_PROFILE];
    bool saved = !path || bp_profile_save(profile, path, err);
    bp_gathered_finish(gathered, saved ? NULL : err);
    bp_suppress(profile, &request->suppressions);
    path = request->outputs[BP_CHECK_NEW_SUPPRESSIONS];
    g_autofree char *rules = path ? bp_suggest_suppressions(profile, request->policy.kinds) : NULL;
    return (!rules || write_text(path, rules, err)) && saved;
}

static bool write_outputs(const struct bp_check_request *request, const struct bp_verdict *verdict,
                          struct bp_error *err)
{
    const char *const *paths = request->outputs;
    bool written = write_verdict(paths[BP_CHECK_JUNIT], bp_write_junit, verdict, err);
    written &= write_verdict(paths[BP_CHECK_SARIF], bp_write_sarif, verdict, err);
    written &=
        write_verdict(request->github ? "-" : NULL, bp_write_github_annotations, verdict, err);
    if (paths[BP_CHECK_NEW_BASELINE] && verdict->gaps->count)
        written = bp_fail(err, "%s was not written, since it could be missing findings",
                          paths[BP_CHECK_NEW_BASELINE]);
    else
        written &= write_verdict(paths[BP_CHECK_NEW_BASELINE], write_baseline, verdict, err);
    bool stdout_is_taken = request->arguments.command || bp_count_piped_outputs(request);
    bp_write_check_text(stdout_is_taken ? stderr : stdout, verdict);
    return written;
}

static int check(struct bp_check_request *request, struct bp_gathered *gathered,
                 struct bp_error *err)
{
    bool written = save_and_suppress(request, gathered, err);
    g_autoptr(bp_analysis) analysis =
        bp_analyze(gathered->profile, &(struct bp_analysis_options){.extent = BP_NO_HOT_SPOTS});
    bp_progress_end();
    struct bp_verdict verdict = {.analysis = analysis,
                                 .gaps = &gathered->gaps,
                                 .suppressions = &request->suppressions,
                                 .command_failure = gathered->command_failure,
                                 .source_root = request->source_root,
                                 .is_scan = request->gather.is_scan};
    const struct bp_trait_list *baseline = request->baseline_path ? &request->baseline : NULL;
    if (request->outputs[BP_CHECK_NEW_BASELINE] && !gathered->gaps.count)
        baseline = &verdict.traits;
    bp_judge(&verdict, &request->policy, baseline);
    written &= write_outputs(request, &verdict, err);
    int status = written || verdict.status == BP_CHECK_FAILED ? (int)verdict.status : BP_EXIT_ERROR;
    bp_verdict_clear(&verdict);
    return status;
}

static int give_verdict(bool is_scan, int argc, char **argv, struct bp_error *err)
{
    struct bp_check_request request;
    int status = BP_EXIT_ERROR;
    if (bp_read_check_request(&request, is_scan, argc, argv, err)) {
        struct bp_gathered gathered =
            bp_gather(&request.arguments, &request.gather, &request.policy, err);
        if (gathered.profile)
            status = check(&request, &gathered, err);
        bp_gathered_clear(&gathered);
    }
    bp_check_request_clear(&request);
    return status;
}

int bp_verb_check(int argc, char **argv, struct bp_error *err)
{
    return give_verdict(false, argc, argv, err);
}

int bp_verb_leaks(int argc, char **argv, struct bp_error *err)
{
    return give_verdict(true, argc, argv, err);
}
