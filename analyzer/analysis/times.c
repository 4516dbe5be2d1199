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

static int shortest_first(const void *a, const void *b, G_GNUC_UNUSED void *context)
{
    return BP_COMPARE(((const struct bucket *)a)->mean_us, ((const struct bucket *)b)->mean_us);
}

static double percentile(struct histogram sorted, int percent)
{
    double left = 0;
    for (size_t i = 0; i < sorted.count; i++)
        left += sorted.buckets[i].events;
    left = left * percent / 100; /* in this order, a whole rank stays whole */
    size_t at = 0;
    while (at + 1 < sorted.count && (left -= sorted.buckets[at].events) > 0)
        at++;
    return sorted.buckets[at].mean_us;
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

static void add_site(struct histogram *all, const struct bp_profile *profile,
                     const struct bp_site *site, enum bp_time_kind kind)
{
    size_t first = all->count;
    for (size_t i = site->first_time; i < site->first_time + site->time_count; i++) {
        const struct bp_time *row = &profile->times[i];
        if (row->kind == kind && row->count && row->samples)
            *BP_APPEND(all->buckets, all->count) = (struct bucket){
                (double)row->total_ns / 1e3 / (double)row->count, (double)row->count, row};
    }
    if (all->count == first)
        return;
    struct histogram own = {all->buckets + first, all->count - first};
    BP_SORT(own.buckets, own.count, shortest_first, NULL);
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
    BP_SORT(all.buckets, all.count, by_site_behind, NULL);
    int32_t chief = BP_NONE;
    double most = 0, share = 0, explained = 0;
    for (size_t i = 0; i < all.count; i++) {
        const struct bucket *bucket = &all.buckets[i];
        if (bucket->row->behind == BP_NONE)
            continue;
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

struct bp_times bp_times_of(const struct bp_profile *profile, const int32_t *sites, size_t count,
                            enum bp_time_kind kind)
{
    struct histogram all = {0};
    for (size_t i = 0; i < count; i++)
        add_site(&all, profile, &profile->sites[sites[i]], kind);
    struct bp_times times = {.behind = BP_NONE};
    if (!all.count)
        return times;
    double total_us = 0, events = 0;
    for (size_t i = 0; i < all.count; i++) {
        total_us += all.buckets[i].mean_us * all.buckets[i].events;
        events += all.buckets[i].events;
        times.samples += all.buckets[i].row->samples;
        times.is_estimate |= is_estimate(all.buckets[i].row);
    }
    BP_SORT(all.buckets, all.count, shortest_first, NULL);
    times.p50_us = percentile(all, 50);
    times.p99_us = percentile(all, 99);
    times.events = (int64_t)(events + 0.5);
    times.unrounded_total_us = total_us;
    times.total_us = (int64_t)(total_us + 0.5);
    times.behind = mostly_behind(all, total_us);
    g_free(all.buckets);
    return times;
}
