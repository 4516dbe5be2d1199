#include "analyzer/analysis/times.h"

#include "analyzer/base/array.h"

enum { FEW_SAMPLES = 2, HEAVY_WEIGHT = 32, FAR_OUT = 100, MOST_CORRECTION = 2 };

struct bucket {
    double mean_us, events;
    const struct bp_time *row;
};

struct histogram {
    struct bucket *buckets;
    size_t count;
};

static void swap(struct bucket *a, struct bucket *b)
{
    struct bucket held = *a;
    *a = *b;
    *b = held;
}

static double count_events(const struct bucket *first, const struct bucket *end)
{
    double events = 0;
    for (; first < end; first++)
        events += first->events;
    return events;
}

/* Quickselect, which reorders the buckets. Sorting them would be most of a large analysis. */
static double percentile(struct histogram histogram, int percent)
{
    struct bucket *first = histogram.buckets, *end = first + histogram.count;
    const double rounding = 1e-12; /* must not move a whole rank up to the next */
    double rank = count_events(first, end) * percent / 100 * (1 - rounding);
    for (uint64_t dice = histogram.count;;) {
        dice = dice * 6364136223846793005 + 1;
        double pivot = first[(dice >> 32) % (size_t)(end - first)].mean_us;
        struct bucket *equal = first, *longer = end;
        for (struct bucket *next = first; next < longer;) {
            if (next->mean_us < pivot)
                swap(next++, equal++);
            else if (next->mean_us > pivot)
                swap(next, --longer);
            else
                next++;
        }
        double in_shorter = count_events(first, equal), in_equal = count_events(equal, longer);
        if (equal > first && rank <= in_shorter) {
            end = equal;
        } else if (longer < end && rank > in_shorter + in_equal) {
            first = longer;
            rank -= in_shorter + in_equal;
        } else {
            return pivot;
        }
    }
}

static bool is_estimate(const struct bp_time *row)
{
    return row->count > row->samples;
}

/* One sample in which the thread lost the processor must not stand for thousands of calls. */
static void discount_accidents(struct histogram site)
{
    double median = percentile(site, 50);
    for (struct bucket *bucket = site.buckets; bucket < site.buckets + site.count; bucket++) {
        const struct bp_time *row = bucket->row;
        if (row->samples <= FEW_SAMPLES && row->count > HEAVY_WEIGHT * row->samples &&
            bucket->mean_us > FAR_OUT * median)
            bucket->events = (double)row->samples;
    }
}

/* The last sample stands for a whole stretch of events, however many of them came. */
static void fit_to_count(struct histogram site, int64_t events)
{
    double unexplained = (double)events, estimated = 0;
    for (size_t i = 0; i < site.count; i++) {
        if (is_estimate(site.buckets[i].row))
            estimated += site.buckets[i].events;
        else
            unexplained -= site.buckets[i].events;
    }
    for (size_t i = 0; i < site.count && unexplained > 0; i++) {
        if (is_estimate(site.buckets[i].row))
            site.buckets[i].events *= MIN(unexplained / estimated, MOST_CORRECTION);
    }
}

/* There is room for all its rows. */
static void add_site(struct histogram *all, const struct bp_profile *profile,
                     const struct bp_site *site, enum bp_time_kind kind)
{
    size_t first = all->count;
    bool has_estimate = false;
    for (size_t i = site->first_time; i < site->first_time + site->time_count; i++) {
        const struct bp_time *row = &profile->times[i];
        if (row->kind != kind || !row->count || !row->samples)
            continue;
        all->buckets[all->count++] = (struct bucket){
            (double)row->total_ns / 1e3 / (double)row->count, (double)row->count, row};
        has_estimate |= is_estimate(row);
    }
    if (!has_estimate)
        return;
    struct histogram own = {all->buckets + first, all->count - first};
    discount_accidents(own);
    if (site->kind == BP_SITE_COPY)
        fit_to_count(own, kind == BP_TIME_RUN
                              ? site->invocations
                              : site->count - site->freed_uninvoked - site->uninvoked);
}

static int by_site_behind(const void *a, const void *b, G_GNUC_UNUSED void *context)
{
    return BP_COMPARE(((const struct bucket *)a)->row->behind,
                      ((const struct bucket *)b)->row->behind);
}

/* A site is named only if waits behind some site make up half of all the waiting. */
static int32_t mostly_behind(struct histogram all, double total_us)
{
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++) {
        if (all.buckets[i].row->behind != BP_NONE)
            swap(&all.buckets[count++], &all.buckets[i]);
    }
    BP_SORT(all.buckets, count, by_site_behind, NULL);
    int32_t chief = BP_NONE;
    double most = 0, share = 0, explained = 0;
    for (size_t i = 0; i < count; i++) {
        const struct bucket *bucket = &all.buckets[i];
        bool continues = i && !by_site_behind(bucket, bucket - 1, NULL);
        share = (continues ? share : 0) + bucket->mean_us * bucket->events;
        explained += bucket->mean_us * bucket->events;
        if (share > most) {
            most = share;
            chief = bucket->row->behind;
        }
    }
    return 2 * explained >= total_us ? chief : BP_NONE;
}

static struct bp_times add_up(struct histogram all)
{
    struct bp_times times = {.behind = BP_NONE};
    for (size_t i = 0; i < all.count; i++) {
        times.unrounded_total_us += all.buckets[i].mean_us * all.buckets[i].events;
        times.samples += all.buckets[i].row->samples;
        times.is_estimate |= is_estimate(all.buckets[i].row);
    }
    times.events = (int64_t)(count_events(all.buckets, all.buckets + all.count) + 0.5);
    times.total_us = (int64_t)(times.unrounded_total_us + 0.5);
    return times;
}

struct bp_times bp_total_times_of(const struct bp_profile *profile, const struct bp_site *site,
                                  enum bp_time_kind kind)
{
    struct bucket few[32];
    g_autofree struct bucket *many =
        site->time_count > G_N_ELEMENTS(few) ? g_new(struct bucket, site->time_count) : NULL;
    struct histogram own = {many ? many : few, 0};
    add_site(&own, profile, site, kind);
    return add_up(own);
}

struct bp_times bp_times_of(const struct bp_profile *profile, const int32_t *sites, size_t count,
                            enum bp_time_kind kind)
{
    size_t rows = 1;
    for (size_t i = 0; i < count; i++)
        rows += profile->sites[sites[i]].time_count;
    g_autofree struct bucket *buckets = g_new(struct bucket, rows);
    struct histogram all = {buckets, 0};
    for (size_t i = 0; i < count; i++)
        add_site(&all, profile, &profile->sites[sites[i]], kind);
    struct bp_times times = add_up(all);
    if (!all.count)
        return times;
    times.behind = mostly_behind(all, times.unrounded_total_us);
    times.p50_us = percentile(all, 50);
    times.p99_us = percentile(all, 99);
    return times;
}
