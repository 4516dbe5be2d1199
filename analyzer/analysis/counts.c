#include "analyzer/analysis/counts.h"

#include "analyzer/analysis/times.h"

static void add_bytes(struct bp_counts *counts, const struct bp_site *site, int64_t leaked)
{
    counts->bytes += site->count * site->size;
    counts->live_bytes += (site->count - site->freed) * site->size;
    counts->reachable_bytes += site->reachable * site->size;
    counts->leaked_bytes += leaked * site->size;
    counts->at_peak_bytes += site->at_peak * site->size;
}

static void add_copies(struct bp_counts *counts, const struct bp_profile *profile,
                       const struct bp_site *site, int64_t leaked)
{
    counts->copies += site->count;
    if (site->parent != BP_NONE)
        counts->nested_copies += site->count;
    if (site->literal != BP_NONE && profile->literals[site->literal].guarded)
        counts->guarded_copies += site->count;
    counts->invocations += site->invocations;
    counts->freed += site->freed;
    counts->freed_at_once += site->freed_at_once;
    counts->freed_uninvoked += site->freed_uninvoked;
    counts->freed_elsewhere += site->freed_elsewhere;
    counts->live_blocks += site->count - site->freed;
    counts->reachable_blocks += site->reachable;
    counts->leaked_blocks += leaked;
    counts->at_peak_blocks += site->at_peak;
}

static void add_cells(struct bp_counts *counts, const struct bp_site *site, int64_t leaked)
{
    counts->cell_moves += site->count;
    counts->cell_bytes += site->count * site->size;
    counts->live_cells += site->count - site->freed;
    counts->leaked_cells += leaked;
}

static void add_times(struct bp_counts *counts, const struct bp_profile *profile,
                      const struct bp_site *site)
{
    struct bp_times wait = bp_total_times_of(profile, site, BP_TIME_WAIT);
    struct bp_times run = bp_total_times_of(profile, site, BP_TIME_RUN);
    counts->started += wait.events;
    counts->wait_us += wait.total_us;
    counts->wait_samples += wait.samples;
    counts->run_us += run.total_us;
    counts->run_samples += run.samples;
}

void bp_counts_add_site(struct bp_counts *counts, const struct bp_profile *profile,
                        const struct bp_site *site, int64_t leaked)
{
    if (bp_site_allocates(site))
        add_bytes(counts, site, leaked);
    if (site->time_count && site->parent == BP_NONE)
        add_times(counts, profile, site);
    switch (site->kind) {
    case BP_SITE_COPY:
        add_copies(counts, profile, site, leaked);
        break;
    case BP_SITE_CELL_MOVE:
        add_cells(counts, site, leaked);
        break;
    case BP_SITE_RETAIN:
        counts->retains += site->count;
        break;
    case BP_SITE_RELEASE:
        counts->releases += site->count;
        break;
    case BP_SITE_GLOBAL_COPY:
        counts->global_copies += site->count;
        break;
    default:
        counts->stack_invocations += site->count;
    }
}
