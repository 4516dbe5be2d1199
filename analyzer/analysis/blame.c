#include "analyzer/analysis/blame.h"

#include "analyzer/analysis/blame/suspects.h"
#include "analyzer/base/array.h"
#include "analyzer/profile/place.h"

static void add_site(struct bp_blame *blame, const struct bp_profile *profile, int32_t site,
                     int64_t count)
{
    const struct bp_site *row = &profile->sites[site];
    *BP_APPEND(blame->events, blame->count) =
        bp_describe_event(profile, row->kind, row->stack, count, row->parent != BP_NONE);
}

struct bp_blame bp_blame_leak(const struct bp_profile *profile, const struct bp_leak_member *member)
{
    struct bp_blame blame = {0};
    add_site(&blame, profile, member->site, member->count);
    for (size_t i = 0; i < member->ledger_count; i++) {
        if (member->ledger[i].site == BP_NONE)
            blame.unlisted += member->ledger[i].count;
        else
            add_site(&blame, profile, member->ledger[i].site, member->ledger[i].count);
    }
    bp_find_suspects(profile, &blame, BP_SEEK_COPY, !blame.unlisted);
    return blame;
}

/* A dispose helper that ends in a jump leaves no frame, but the release of its own block shows. */
static bool releases_other_block(const struct bp_profile *profile, const struct bp_misuse *misuse)
{
    const struct bp_process *process = &profile->processes[misuse->process];
    const struct bp_place *place = bp_stack_place(profile, misuse->stack);
    for (size_t i = process->first_site; i < process->first_site + process->site_count; i++) {
        const struct bp_site *site = &profile->sites[i];
        if (site->kind == BP_SITE_RELEASE && site->literal != misuse->literal &&
            bp_place_compare(bp_stack_place(profile, site->stack), place) == 0)
            return true;
    }
    return false;
}

/* A site also counts the releases of a block that was still on the stack, which do nothing. */
static int64_t count_on_heap(const struct bp_profile *profile, const struct bp_site *site)
{
    const struct bp_process *process = &profile->processes[site->process];
    int64_t count = site->count;
    for (size_t i = 0; i < process->misuse_count && site->kind == BP_SITE_RELEASE; i++) {
        const struct bp_misuse *misuse = &profile->misuses[process->first_misuse + i];
        if (misuse->kind == BP_MISUSE_STACK_RELEASE && misuse->literal == site->literal &&
            misuse->stack == site->stack)
            count -= misuse->count;
    }
    return count;
}

struct bp_blame bp_blame_over_releases(const struct bp_profile *profile,
                                       const struct bp_misuse *misuse)
{
    const struct bp_process *process = &profile->processes[misuse->process];
    struct bp_blame blame = {0};
    int64_t live = 0, captured = 0;
    for (size_t i = process->first_site; i < process->first_site + process->site_count; i++) {
        const struct bp_site *site = &profile->sites[i];
        if (site->literal != misuse->literal || site->literal == BP_NONE ||
            (site->kind != BP_SITE_COPY && site->kind != BP_SITE_RETAIN &&
             site->kind != BP_SITE_RELEASE))
            continue;
        int64_t count = count_on_heap(profile, site);
        if (count <= 0)
            continue;
        add_site(&blame, profile, (int32_t)i, count);
        live += blame.events[blame.count - 1].change;
        captured += site->parent != BP_NONE ? blame.events[blame.count - 1].change : 0;
    }
    bool is_whole = live == 0 && blame.count;
    for (size_t i = 0; i < process->misuse_count; i++) {
        const struct bp_misuse *late = &profile->misuses[process->first_misuse + i];
        if (late->literal != misuse->literal)
            continue;
        if (late->kind == BP_MISUSE_OVER_RELEASE)
            *BP_APPEND(blame.events, blame.count) =
                bp_describe_event(profile, BP_SITE_RELEASE, late->stack, late->count,
                                  captured > 0 && releases_other_block(profile, late));
        /* Neither a late copy nor the release that follows it is recorded as a site. */
        is_whole &= late->kind != BP_MISUSE_USE_AFTER_RELEASE || late->use == BP_USE_INVOKE;
    }
    bp_find_suspects(profile, &blame, BP_SEEK_RELEASE, is_whole);
    return blame;
}

void bp_blame_draft_ledger(struct bp_profile *profile, const struct bp_blame *blame,
                           struct bp_finding *finding)
{
    finding->unlisted_events += blame->unlisted;
    for (size_t i = 0; i < blame->count; i++) {
        const struct bp_event *event = &blame->events[i];
        *BP_APPEND(finding->ledger, finding->ledger_count) = (struct bp_ledger_line){
            .kind = event->kind,
            .label = bp_event_label(profile, event),
            .stack = event->stack,
            .place = event->place,
            .client = event->client,
            .change = event->change,
            .unbalanced = event->guilt != BP_INNOCENT,
            .doubtful = event->guilt == BP_SUSPECTED,
        };
    }
}

void bp_blame_clear(struct bp_blame *blame)
{
    g_free(blame->events);
}
