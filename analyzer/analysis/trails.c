#include "analyzer/analysis/trails.h"

#include "analyzer/base/array.h"

static bool tells_more(const struct bp_site *sites, const int64_t *lost_by_site,
                       const struct bp_site *a, const struct bp_site *b)
{
    int order = BP_COMPARE(lost_by_site[a - sites], lost_by_site[b - sites]);
    order = order ? order : BP_COMPARE(a->count - a->freed, b->count - b->freed);
    return order ? order > 0 : a->count > b->count;
}

static const struct bp_hops *trail_of(const struct bp_profile *profile,
                                      const struct bp_misuse *misuse, int32_t stack,
                                      const struct bp_site *site)
{
    if (misuse && misuse->stack == stack)
        return &misuse->queued_from;
    if (misuse && misuse->copy_site != BP_NONE && profile->sites[misuse->copy_site].stack == stack)
        site = &profile->sites[misuse->copy_site];
    return site ? &site->queued_from : NULL;
}

void bp_continue_traces(struct bp_analysis *analysis, struct bp_scope scope,
                        const int64_t *lost_by_site)
{
    const struct bp_profile *profile = analysis->profile;
    if (!analysis->findings.count && !analysis->hints.count && !analysis->reachable.count)
        return;
    g_autofree const struct bp_site **by_stack =
        g_new0(const struct bp_site *, profile->stack_count + 1);
    BP_FOR_EACH_ROW (i, scope.sites) {
        const struct bp_site *site = &profile->sites[i], **best = &by_stack[site->stack + 1];
        if (!*best || tells_more(profile->sites, lost_by_site, site, *best))
            *best = site;
    }
    const struct bp_findings lists[] = {analysis->findings, analysis->hints, analysis->reachable};
    for (const struct bp_findings *list = lists; list < lists + G_N_ELEMENTS(lists); list++) {
        for (size_t i = 0; i < list->count; i++) {
            const struct bp_finding *finding = &list->items[i];
            for (size_t at = 0; at < finding->trace_count; at++) {
                struct bp_trace *trace = &finding->traces[at];
                trace->queued_from =
                    trail_of(profile, finding->misuse, trace->stack, by_stack[trace->stack + 1]);
            }
        }
    }
}
