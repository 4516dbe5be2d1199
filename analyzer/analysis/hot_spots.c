#include "analyzer/analysis/hot_spots.h"

#include "analyzer/base/array.h"
#include "analyzer/base/order.h"
#include "analyzer/profile/place.h"

const char *const bp_grouping_names[] = {"site", "stack", "literal", NULL};
const char *const bp_ranking_names[] = {"copies", "bytes", "calls", "wait", "run", NULL};

int64_t bp_weight(const struct bp_counts *counts, enum bp_ranking ranking)
{
    if (ranking == BP_RANK_BY_WAIT || ranking == BP_RANK_BY_RUN)
        return ranking == BP_RANK_BY_WAIT ? counts->wait_us : counts->run_us;
    if (ranking == BP_RANK_BY_CALLS)
        return counts->invocations + counts->stack_invocations;
    return ranking == BP_RANK_BY_BYTES ? counts->bytes : counts->copies;
}

struct grouper {
    const struct bp_profile *profile;
    const int64_t *leaked_by_site;
    enum bp_grouping grouping;
    enum bp_ranking ranking;
    uint32_t *stack_marks; /* for each stack from BP_NONE up: the last spot to count it, from 1 */
};

/* Returns false for a site that belongs to no spot. */
static bool find_key(const struct grouper *grouper, const struct bp_site *site, int32_t *key)
{
    const struct bp_profile *profile = grouper->profile;
    if (grouper->grouping == BP_GROUP_BY_LITERAL) {
        bool is_captured_cell = site->kind == BP_SITE_CELL_MOVE && site->parent != BP_NONE;
        *key = is_captured_cell ? profile->sites[site->parent].literal : site->literal;
        return site->count && (*key != BP_NONE || bp_site_allocates(site));
    }
    if (!site->count || site->kind == BP_SITE_RELEASE || site->kind == BP_SITE_INVOKE)
        return false;
    *key = profile->sites[site->root].stack;
    if (grouper->grouping == BP_GROUP_BY_SITE && *key != BP_NONE)
        *key = site->charged->id;
    return true;
}

/* Gives each spot its sites, in the profile's order, and its key in place of a literal. */
static struct bp_hot_spots gather_sites(const struct grouper *grouper)
{
    const struct bp_profile *profile = grouper->profile;
    g_autofree int32_t *sites = g_new(int32_t, profile->site_count + 1);
    g_autofree int32_t *keys = g_new(int32_t, profile->site_count + 1);
    size_t count = 0;
    for (size_t i = 0; i < profile->site_count; i++) {
        if (find_key(grouper, &profile->sites[i], &keys[count]))
            sites[count++] = (int32_t)i;
    }
    struct bp_hot_spots spots = {.site_storage = bp_order_by_key(keys, count)};
    struct bp_hot_spot *spot = NULL;
    for (int32_t *member = spots.site_storage; member < spots.site_storage + count; member++) {
        if (!spot || spot->literal != keys[*member]) {
            spot = BP_APPEND(spots.items, spots.count);
            *spot = (struct bp_hot_spot){.literal = keys[*member], .sites = member};
        }
        *member = sites[*member];
        spot->site_count++;
    }
    return spots;
}

/* A copy that the program asked for says more about a spot than any number of other events. */
static int prominence(const struct bp_site *site)
{
    if (site->kind == BP_SITE_COPY)
        return site->parent == BP_NONE ? 3 : 2;
    return site->kind != BP_SITE_RELEASE && site->kind != BP_SITE_INVOKE;
}

static bool is_busier(const struct bp_profile *profile, const struct bp_site *a,
                      const struct bp_site *b)
{
    if (prominence(a) != prominence(b))
        return prominence(a) > prominence(b);
    if (a->count != b->count)
        return a->count > b->count;
    return bp_stack_compare(profile, a->stack, b->stack) < 0;
}

/* All that were alive at the process's peak were alive together, and so were all at its end. */
void bp_find_peak(const struct bp_profile *profile, struct bp_hot_spot *spot)
{
    int64_t at_peak = 0, at_end = 0, sum_of_peaks = 0, most_possible = 0;
    int32_t process = BP_NONE;
    for (size_t i = 0; i < spot->site_count; i++) {
        const struct bp_site *site = &profile->sites[spot->sites[i]];
        if (site->kind != BP_SITE_COPY)
            continue;
        if (site->process != process)
            at_peak = at_end = sum_of_peaks = 0;
        process = site->process;
        at_peak += site->at_peak;
        at_end += site->count - site->freed;
        sum_of_peaks += site->peak;
        spot->peak_blocks = MAX(MAX(spot->peak_blocks, site->peak), MAX(at_peak, at_end));
        most_possible =
            MAX(most_possible, MIN(sum_of_peaks, profile->processes[process].peak_blocks));
    }
    spot->peak_is_exact = spot->peak_blocks >= most_possible;
}

static int by_shape(const void *left, const void *right, void *context)
{
    const struct bp_spot_part *a = left, *b = right;
    const struct bp_profile *profile = context;
    int order = BP_COMPARE(a->cell, b->cell);
    order = order ? order : BP_COMPARE(a->nested, b->nested);
    order = order ? order : BP_COMPARE(b->size, a->size);
    return order ? order : bp_literal_compare(profile, a->literal, b->literal);
}

static int most_copied_first(const void *left, const void *right, G_GNUC_UNUSED void *context)
{
    const struct bp_spot_part *a = left, *b = right;
    return a->nested != b->nested ? BP_COMPARE(a->nested, b->nested)
                                  : BP_COMPARE(b->count, a->count);
}

static void absorb_part(void *kept, const void *item)
{
    ((struct bp_spot_part *)kept)->count += ((const struct bp_spot_part *)item)->count;
}

/* Most spots have a few shapes and many sites, so this leaves little to sort. */
static void add_part(const struct bp_profile *profile, struct bp_hot_spot *spot,
                     const struct bp_site *site)
{
    enum { MOST_TRIED = 8 };
    struct bp_spot_part part = {site->literal,
                                site->kind == BP_SITE_CELL_MOVE,
                                site->parent != BP_NONE,
                                site->size,
                                site->count,
                                site};
    for (size_t i = 0; i < MIN(spot->part_count, MOST_TRIED); i++) {
        if (spot->parts[i].literal == part.literal &&
            !by_shape(&spot->parts[i], &part, (void *)profile))
            return absorb_part(&spot->parts[i], &part);
    }
    *BP_APPEND(spot->parts, spot->part_count) = part;
}

/* Only under its own literal does a nested copy have times of its own. */
static void add_times(const struct grouper *grouper, struct bp_hot_spot *spot)
{
    const struct bp_profile *profile = grouper->profile;
    g_autofree int32_t *timed = g_new(int32_t, spot->site_count);
    size_t count = 0;
    for (size_t i = 0; i < spot->site_count; i++) {
        const struct bp_site *site = &profile->sites[spot->sites[i]];
        if (site->time_count &&
            (grouper->grouping == BP_GROUP_BY_LITERAL || site->parent == BP_NONE))
            timed[count++] = spot->sites[i];
    }
    for (enum bp_time_kind kind = 0; kind < BP_TIME_KIND_COUNT; kind++)
        spot->times[kind] = bp_times_of(profile, timed, count, kind);
    spot->counts.wait_us = spot->times[BP_TIME_WAIT].total_us;
    spot->counts.run_us = spot->times[BP_TIME_RUN].total_us;
}

/* A spot's sites lie all over the tables, so each would be waited for in turn. */
static void fetch_ahead(const struct bp_profile *profile, const struct bp_hot_spot *spot, size_t at)
{
    enum { NEAR = 4, FAR = 8, CACHE_LINE = 64 };
    if (at + FAR >= spot->site_count)
        return;
    for (size_t offset = 0; offset < sizeof(struct bp_site) + CACHE_LINE; offset += CACHE_LINE)
        __builtin_prefetch((const char *)&profile->sites[spot->sites[at + FAR]] + offset);
    const struct bp_site *near = &profile->sites[spot->sites[at + NEAR]];
    if (near->time_count)
        __builtin_prefetch(&profile->times[near->first_time]);
    if (near->stack != BP_NONE)
        __builtin_prefetch(&profile->stacks[near->stack]);
}

static void add_up(const struct grouper *grouper, struct bp_hot_spot *spot, uint32_t mark)
{
    const struct bp_profile *profile = grouper->profile;
    const struct bp_site *busiest = &profile->sites[spot->sites[0]];
    for (size_t i = 0; i < spot->site_count; i++) {
        const struct bp_site *site = &profile->sites[spot->sites[i]];
        fetch_ahead(profile, spot, i);
        bp_counts_add_site(&spot->counts, profile, site, grouper->leaked_by_site[spot->sites[i]]);
        if (is_busier(profile, site, busiest))
            busiest = site;
        if (prominence(site) && grouper->stack_marks[site->stack + 1] != mark) {
            grouper->stack_marks[site->stack + 1] = mark;
            spot->stack_count++;
        }
        if (bp_site_allocates(site))
            add_part(profile, spot, site);
    }
    if (grouper->grouping != BP_GROUP_BY_LITERAL)
        spot->literal = busiest->literal;
    spot->stack = prominence(busiest) ? busiest->stack : BP_NONE;
    spot->place = prominence(busiest) ? busiest->charged : NULL;
    spot->busiest = prominence(busiest) ? busiest : NULL;
    BP_JOIN(spot->parts, spot->part_count, by_shape, profile, absorb_part);
    BP_SORT(spot->parts, spot->part_count, most_copied_first, NULL);
    bp_find_peak(profile, spot);
    add_times(grouper, spot);
}

static int64_t other_events(const struct bp_counts *counts)
{
    return counts->retains + counts->global_copies + counts->stack_invocations;
}

static int hottest_first(const void *left, const void *right, void *context)
{
    const struct bp_hot_spot *a = left, *b = right;
    const struct grouper *grouper = context;
    int order = BP_COMPARE(bp_weight(&b->counts, grouper->ranking),
                           bp_weight(&a->counts, grouper->ranking));
    order = order ? order : BP_COMPARE(b->counts.copies, a->counts.copies);
    order = order ? order : BP_COMPARE(b->counts.bytes, a->counts.bytes);
    order = order ? order : BP_COMPARE(other_events(&b->counts), other_events(&a->counts));
    order = order ? order : bp_place_compare(a->place, b->place);
    order = order ? order : bp_literal_compare(grouper->profile, a->literal, b->literal);
    return order ? order : bp_stack_compare(grouper->profile, a->stack, b->stack);
}

struct bp_hot_spots bp_find_hot_spots(const struct bp_profile *profile,
                                      const int64_t *leaked_by_site, enum bp_grouping grouping,
                                      enum bp_ranking ranking)
{
    g_autofree uint32_t *stack_marks = g_new0(uint32_t, profile->stack_count + 1);
    struct grouper grouper = {profile, leaked_by_site, grouping, ranking, stack_marks};
    struct bp_hot_spots spots = gather_sites(&grouper);
    for (size_t i = 0; i < spots.count; i++)
        add_up(&grouper, &spots.items[i], (uint32_t)i + 1);
    BP_SORT(spots.items, spots.count, hottest_first, &grouper);
    return spots;
}

const struct bp_place *bp_spot_wrapper(const struct bp_profile *profile,
                                       const struct bp_hot_spot *spot)
{
    const struct bp_place *own = bp_stack_place(profile, spot->stack);
    return own && !own->system && own->id != spot->place->id ? own : NULL;
}

void bp_hot_spots_clear(struct bp_hot_spots *spots)
{
    for (size_t i = 0; i < spots->count; i++)
        g_free(spots->items[i].parts);
    g_free(spots->items);
    g_free(spots->site_storage);
    *spots = (struct bp_hot_spots){0};
}
