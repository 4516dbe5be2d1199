#include "analyzer/live/watch.h"

#include "analyzer/analysis/advice.h"
#include "analyzer/profile/place.h"

enum { RISES_TO_GROW = 4, READINGS_TO_SETTLE = 5 };

/* Copies fall only when a process has ended and taken its counts along. */
static struct bp_rates rates_between(const struct bp_counts *then, const struct bp_counts *now,
                                     double seconds)
{
    return (struct bp_rates){(double)MAX(now->copies - then->copies, 0) / seconds,
                             (double)MAX(now->bytes - then->bytes, 0) / seconds,
                             (double)(now->live_blocks - then->live_blocks) / seconds,
                             (double)MAX(now->run_us - then->run_us, 0) / seconds};
}

static char *key_of(const struct bp_watch *watch, const struct bp_place *place)
{
    g_autofree char *label = bp_place_label(watch->profile, place);
    return g_strconcat(label, "\n", place ? place->file : NULL, NULL);
}

static GHashTable *index_spots(const struct bp_watch *watch)
{
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < watch->spot_count; i++)
        g_hash_table_insert(index, key_of(watch, watch->spots[i].spot->place), &watch->spots[i]);
    return index;
}

/* The process's own counters know of growth from before the watch began. */
static bool has_grown_all_along(const struct bp_analysis *analysis, const struct bp_place *place)
{
    for (size_t i = 0; i < analysis->advice_count; i++) {
        const struct bp_advice *advice = &analysis->advice[i];
        if (!strcmp(advice->kind, BP_ADVICE_GROWTH) && !bp_place_compare(advice->place, place))
            return true;
    }
    return false;
}

static struct bp_watched_spot follow(const struct bp_watch *watch, const struct bp_hot_spot *spot,
                                     const struct bp_watched_spot *before, double seconds)
{
    const struct bp_counts *then = before ? &before->spot->counts : &(struct bp_counts){0};
    struct bp_watched_spot now = {.spot = spot,
                                  .rates = rates_between(then, &spot->counts, seconds)};
    int64_t started = spot->counts.started - then->started;
    if (started > 0)
        now.wait_each_us = (double)MAX(spot->counts.wait_us - then->wait_us, 0) / (double)started;
    if (before) {
        int64_t change = spot->counts.live_blocks - then->live_blocks;
        now.rises = change < 0 ? 0 : before->rises + (change > 0);
        now.flat_for = change > 0 ? 0 : before->flat_for + 1;
    }
    now.growing = now.flat_for < READINGS_TO_SETTLE &&
                  (now.rises >= RISES_TO_GROW || has_grown_all_along(watch->analysis, spot->place));
    return now;
}

void bp_watch_update(struct bp_watch *watch, struct bp_profile *profile, int64_t now_us)
{
    struct bp_watch last = *watch;
    struct bp_analysis *analysis = bp_analyze(profile, NULL);
    int64_t elapsed_us = last.analysis ? now_us - last.read_us : analysis->duration_us;
    double seconds = (double)MAX(elapsed_us, 1) / G_USEC_PER_SEC;
    const struct bp_counts *then = last.analysis ? &last.analysis->totals : &(struct bp_counts){0};
    *watch = (struct bp_watch){
        .profile = profile,
        .analysis = analysis,
        .read_us = now_us,
        .rates = rates_between(then, &analysis->totals, seconds),
        .spots = g_new(struct bp_watched_spot, analysis->hot_spots.count),
        .spot_count = analysis->hot_spots.count,
    };
    g_autoptr(GHashTable) earlier = index_spots(&last);
    for (size_t i = 0; i < watch->spot_count; i++) {
        const struct bp_hot_spot *spot = &analysis->hot_spots.items[i];
        g_autofree char *key = key_of(watch, spot->place);
        watch->spots[i] = follow(watch, spot, g_hash_table_lookup(earlier, key), seconds);
    }
    bp_watch_clear(&last);
}

void bp_watch_clear(struct bp_watch *watch)
{
    g_free(watch->spots);
    g_clear_pointer(&watch->analysis, bp_analysis_free);
    bp_profile_free(watch->profile);
    *watch = (struct bp_watch){0};
}
