#include "analyzer/diff/threshold.h"

#include "analyzer/analysis/coverage.h"
#include "analyzer/base/array.h"
#include "analyzer/diff/wording.h"

/* The peak, the live bytes and the times depend on timing, so by default they fail nothing. */
static const char default_fail_on[] = "copies,bytes,leaked,findings";

static bool parse_percent(const char *word, double *percent, struct bp_error *err)
{
    if (!g_regex_match_simple("^([0-9]{1,9}|[0-9]{0,9}\\.[0-9]+)%?$", word, 0, 0))
        return bp_fail(err, "--threshold needs a percentage, such as 5 or 2.5%%, not '%s'", word);
    *percent = g_ascii_strtod(word, NULL);
    return true;
}

static bool watch(struct bp_threshold *threshold, const char *word, struct bp_error *err)
{
    if (!strcmp(word, "findings"))
        return threshold->findings = true;
    for (size_t i = 0; i < BP_MEASURE_COUNT; i++) {
        if (!strcmp(word, bp_measure_names[i]))
            return threshold->measures[i] = true;
    }
    g_autofree char *choices = g_strjoinv(", ", (char **)bp_measure_names);
    bp_fail(err, "--fail-on cannot be '%s'", word);
    return bp_error_mend(err, "choose among %s, findings", choices);
}

bool bp_parse_threshold(struct bp_threshold *threshold, const char *percent, const char *fail_on,
                        struct bp_error *err)
{
    *threshold = (struct bp_threshold){0};
    g_auto(GStrv) words = g_strsplit(fail_on ? fail_on : default_fail_on, ",", -1);
    if (!words[0])
        return watch(threshold, "", err);
    for (char **word = words; *word; word++) {
        if (!watch(threshold, g_strstrip(*word), err))
            return false;
    }
    return !percent || parse_percent(percent, &threshold->percent, err);
}

static void check_total(struct bp_diff *diff, enum bp_measure measure, double percent)
{
    int64_t old = bp_total_of(diff->old, measure), new = bp_total_of(diff->new, measure);
    if (!bp_total_is_known(diff, diff->old, measure) ||
        (long double)(new - old) * 100 <= (long double)old * percent)
        return;
    *BP_APPEND(diff->regressions, diff->regression_count) =
        bp_profile_format(diff->new->profile, "%s grew from %s to %s%s", bp_measure_labels[measure],
                          bp_measure_text(measure, old).text, bp_measure_text(measure, new).text,
                          bp_share_remark(old, new).text);
}

static void check_findings(struct bp_diff *diff)
{
    int64_t errors = 0;
    for (size_t i = 0; i < diff->finding_count; i++)
        errors += diff->findings[i].change == BP_APPEARED &&
                  diff->findings[i].finding->severity == BP_SEVERITY_ERROR;
    if (errors)
        *BP_APPEND(diff->regressions, diff->regression_count) =
            bp_profile_format(diff->new->profile, "%s appeared", bp_counted(errors, "error").text);
}

/* A run that recorded less copies less, and would pass for that reason alone. */
static const char *find_doubt(const struct bp_diff *diff, const struct bp_threshold *threshold)
{
    unsigned kinds = BP_KINDS_COUNTS | (threshold->findings ? BP_KINDS_ERRORS : 0) |
                     (threshold->measures[BP_MEASURE_LEAKED] ? BP_KINDS_LOST : 0);
    struct bp_profile *new = diff->new->profile;
    for (enum bp_measure time = BP_MEASURE_WAIT; time <= BP_MEASURE_RUN; time++) {
        if (threshold->measures[time] && !bp_is_comparable(diff, time))
            return bp_profile_format(new, "no %s was timed in the %s run", bp_measure_names[time],
                                     bp_total_is_known(diff, diff->new, time) ? "old" : "new");
    }
    const char *why = bp_why_less_was_seen(diff->old->profile, new, kinds);
    return why ? bp_profile_format(new, "in the new run, %s", why) : NULL;
}

void bp_apply_threshold(struct bp_diff *diff, const struct bp_threshold *threshold)
{
    diff->gated = true;
    for (enum bp_measure measure = 0; measure < BP_MEASURE_COUNT; measure++) {
        if (threshold->measures[measure])
            check_total(diff, measure, threshold->percent);
    }
    if (threshold->findings)
        check_findings(diff);
    diff->doubt = diff->regression_count ? NULL : find_doubt(diff, threshold);
}
