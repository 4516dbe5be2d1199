#include "analyzer/analysis/fates.h"

#include "analyzer/base/index_map.h"
#include "analyzer/profile/place.h"

enum { LEAST_RISES = 8 };

/* A setter that releases the old block and then copies the new one also frees each block before
 * its next copy, yet needs the copies. Its release comes first. */
static bool is_released_by_its_caller(const struct bp_profile *profile, const struct bp_site *copy)
{
    if (copy->last_release == BP_NONE)
        return false;
    const struct bp_site *release = &profile->sites[copy->last_release];
    if (release->stack == BP_NONE || release->parent != BP_NONE)
        return false;
    const struct bp_stack *from = &profile->stacks[copy->stack];
    const struct bp_stack *to = &profile->stacks[release->stack];
    const struct bp_frame *first = &profile->frames[from->frame];
    const struct bp_frame *last = &profile->frames[to->frame];
    const struct bp_place *copied = first->places, *released = last->places;
    if (from->parent != to->parent || copied->system || !copied->function ||
        copied->function != released->function)
        return false;
    if (copied->line && released->line)
        return copied->line <= released->line;
    return first->address < last->address && copy->freed == copy->count;
}

static bool is_still_rising(const struct bp_profile *profile, const struct bp_site *site)
{
    int64_t duration_us = profile->processes[site->process].duration_us;
    return site->rises >= LEAST_RISES && site->peak_us >= duration_us - duration_us / 4;
}

static void add_site(struct bp_fate *fate, const struct bp_profile *profile,
                     const struct bp_site *site, int64_t leaked)
{
    if (site->count > fate->busiest_count ||
        (site->count == fate->busiest_count &&
         bp_stack_compare(profile, site->stack, fate->stack) < 0)) {
        fate->busiest_count = site->count;
        fate->stack = site->stack;
    }
    if (site->kind != BP_SITE_COPY) {
        fate->own_retains += bp_stack_callee(profile, site->stack) ? 0 : site->count;
        return;
    }
    fate->copies += site->count;
    fate->bytes += site->count * site->size;
    fate->live += site->count - site->freed;
    fate->leaked += leaked;
    fate->sum_of_peaks += MIN(site->peak, site->count);
    fate->freed_uninvoked += MIN(site->freed_uninvoked, site->freed);
    if (is_released_by_its_caller(profile, site))
        fate->freed_by_caller += MIN(site->freed_at_once, site->freed);
    fate->still_rising |= is_still_rising(profile, site);
}

struct bp_fate *bp_find_fates(const struct bp_analysis *analysis, size_t *count)
{
    const struct bp_profile *profile = analysis->profile;
    g_autoptr(GHashTable) known = bp_index_map_new();
    GArray *fates = g_array_new(FALSE, FALSE, sizeof(struct bp_fate));
    for (size_t i = 0; i < profile->site_count; i++) {
        const struct bp_site *site = &profile->sites[i];
        if ((site->kind != BP_SITE_COPY && site->kind != BP_SITE_RETAIN) ||
            site->parent != BP_NONE || site->literal == BP_NONE || site->stack == BP_NONE)
            continue;
        struct bp_fate fresh = {
            .place = site->charged, .literal = site->literal, .stack = site->stack};
        int32_t index =
            bp_index_map_intern(known, bp_pair(fresh.place->id, site->literal), fates->len);
        if ((guint)index == fates->len)
            g_array_append_val(fates, fresh);
        add_site(&g_array_index(fates, struct bp_fate, index), profile, site,
                 analysis->leaked_by_site[i]);
    }
    *count = fates->len;
    return (struct bp_fate *)g_array_free(fates, FALSE);
}
