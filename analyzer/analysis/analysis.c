#include "analyzer/analysis/analysis.h"

#include "analyzer/analysis/advice.h"
#include "analyzer/analysis/evidence.h"
#include "analyzer/analysis/leak_kind.h"
#include "analyzer/analysis/match/identity.h"
#include "analyzer/analysis/trails.h"
#include "analyzer/analysis/wording.h"
#include "analyzer/base/array.h"
#include "analyzer/profile/place.h"

/* Of the objects that the scan did or did not reach, those that are judged to be lost. */
static void count_lost(const struct bp_profile *profile, bool is_reachable, int64_t *counts)
{
    for (size_t at = 0; at < profile->leak_count; at++) {
        const struct bp_leak *leak = &profile->leaks[at];
        bool is_counted = (leak->fate == BP_FATE_REACHABLE) == is_reachable &&
                          bp_kinds_have(BP_KINDS_LOST, bp_kind_of_leak(profile, leak));
        for (size_t i = 0; is_counted && i < leak->member_count; i++)
            counts[leak->members[i].site] += leak->members[i].count;
    }
}

static void add_up_sites(struct bp_analysis *analysis)
{
    const struct bp_profile *profile = analysis->profile;
    g_autofree bool *copies_here = g_new0(bool, profile->stack_count + 1);
    for (size_t i = 0; i < profile->site_count; i++) {
        const struct bp_site *site = &profile->sites[i];
        bp_counts_add_site(&analysis->totals, profile, site, analysis->leaked_by_site[i]);
        if (site->kind == BP_SITE_COPY && site->count && !copies_here[site->stack + 1]) {
            copies_here[site->stack + 1] = true;
            analysis->copying_stacks++;
        }
    }
}

static void add_up_processes(struct bp_analysis *analysis)
{
    const struct bp_profile *profile = analysis->profile;
    static const struct bp_process none;
    int64_t start = INT64_MAX, end = 0;
    analysis->highest = profile->process_count ? profile->processes : &none;
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct bp_process *process = &profile->processes[i];
        start = MIN(start, process->started_us);
        end = MAX(end, process->started_us + process->duration_us);
        analysis->verdict_count += process->verdict;
        if (process->peak_bytes > analysis->highest->peak_bytes)
            analysis->highest = process;
    }
    analysis->started_us = MIN(start, end);
    analysis->duration_us = end - analysis->started_us;
}

static int gravest_first(const void *left, const void *right, G_GNUC_UNUSED void *context)
{
    const struct bp_finding *a = left, *b = right;
    return a->kind != b->kind ? BP_COMPARE(a->kind, b->kind)
                              : BP_COMPARE(b->retained_bytes, a->retained_bytes);
}

static struct bp_findings finish(struct bp_drafts *drafts)
{
    struct bp_findings findings = bp_drafts_join(drafts);
    for (size_t i = 0; i < findings.count; i++) {
        if (findings.items[i].misuse)
            bp_word_misuse(drafts->profile, &findings.items[i]);
        else if (findings.items[i].is_swift)
            bp_word_swift_leak(drafts->profile, &findings.items[i]);
        else
            bp_word_leak(drafts->profile, &findings.items[i]);
        if (bp_place_is_objc(findings.items[i].place))
            bp_reword_for_objc(drafts->profile, &findings.items[i]);
    }
    bp_identify_findings(drafts->profile, &findings);
    BP_SORT(findings.items, findings.count, gravest_first, NULL);
    return findings;
}

static void find_bugs(struct bp_analysis *analysis, struct bp_scope scope,
                      const int64_t *unreachable)
{
    struct bp_drafts findings = bp_drafts_begin(analysis->profile, scope);
    struct bp_drafts hints = bp_drafts_begin(analysis->profile, scope);
    struct bp_drafts reachable = bp_drafts_begin(analysis->profile, scope);
    bp_draft_misuses(&findings, &hints);
    bp_draft_leaks(&findings);
    bp_draft_reachable(&reachable, unreachable);
    analysis->findings = finish(&findings);
    analysis->hints = finish(&hints);
    analysis->reachable = finish(&reachable);
    bp_continue_traces(analysis, scope, unreachable);
}

struct bp_analysis *bp_analyze(struct bp_profile *profile,
                               const struct bp_analysis_options *options)
{
    struct bp_analysis *analysis = g_new0(struct bp_analysis, 1);
    analysis->profile = profile;
    if (options)
        analysis->options = *options;
    int64_t *unreachable = analysis->unreachable_by_site = g_new0(int64_t, profile->site_count + 1);
    count_lost(profile, true, unreachable);
    analysis->leaked_by_site =
        g_memdup2(unreachable, (profile->site_count + 1) * sizeof *unreachable);
    count_lost(profile, false, analysis->leaked_by_site);
    add_up_sites(analysis);
    add_up_processes(analysis);
    if (analysis->options.extent < BP_NO_HOT_SPOTS)
        analysis->hot_spots =
            bp_find_hot_spots(profile, analysis->leaked_by_site, analysis->options.grouping,
                              analysis->options.ranking);
    find_bugs(analysis, bp_scope_of(profile, BP_NONE), unreachable);
    /* What a Swift cycle loses is its objects, with or without a block among them. */
    for (size_t i = 0; i < analysis->findings.count; i++) {
        const struct bp_finding *finding = &analysis->findings.items[i];
        if (finding->kind == BP_FINDING_RETAIN_CYCLE && finding->is_swift)
            analysis->totals.leaked_bytes += finding->retained_bytes - finding->bytes;
    }
    analysis->notes = bp_find_notes(profile, BP_NONE);
    if (analysis->options.extent < BP_NO_ADVICE) {
        analysis->literals = bp_find_hot_spots(profile, analysis->leaked_by_site,
                                               BP_GROUP_BY_LITERAL, analysis->options.ranking);
        bp_advise(analysis);
    }
    return analysis;
}

struct bp_analysis *bp_analyze_process(const struct bp_analysis *whole, int32_t process)
{
    struct bp_analysis *analysis = g_new0(struct bp_analysis, 1);
    analysis->profile = whole->profile;
    find_bugs(analysis, bp_scope_of(whole->profile, process), whole->unreachable_by_site);
    analysis->notes = bp_find_notes(whole->profile, process);
    return analysis;
}

void bp_analysis_free(struct bp_analysis *analysis)
{
    if (!analysis)
        return;
    g_free(analysis->leaked_by_site);
    g_free(analysis->unreachable_by_site);
    bp_hot_spots_clear(&analysis->hot_spots);
    bp_hot_spots_clear(&analysis->literals);
    bp_findings_clear(&analysis->findings);
    bp_findings_clear(&analysis->hints);
    bp_findings_clear(&analysis->reachable);
    g_free(analysis->notes.items);
    g_free(analysis->advice);
    g_free(analysis);
}
