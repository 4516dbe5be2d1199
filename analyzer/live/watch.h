/* analyzer/live/watch.h: follows a running process from one reading to the next, for rates and
 * for the sites whose live count keeps growing. */
#pragma once
#include "analyzer/analysis/analysis.h"

struct bp_rates { /* each second, since the last reading; at first, since the start */
    double copies, bytes, live_blocks, run_us;
};

struct bp_watched_spot {
    const struct bp_hot_spot *spot;
    struct bp_rates rates;
    double wait_each_us; /* the mean, of the blocks that started since the last reading */
    bool growing;
    unsigned rises;    /* readings at which the live count rose, since it last fell */
    unsigned flat_for; /* readings since it last rose */
};

struct bp_watch { /* all zero is a watch with no reading yet */
    struct bp_profile *profile;
    struct bp_analysis *analysis;
    int64_t read_us;
    struct bp_rates rates;
    struct bp_watched_spot *spots; /* one for each hot spot; callers may reorder them */
    size_t spot_count;
};

/* Takes over `profile`, which was read at `now_us` on any steady clock. */
void bp_watch_update(struct bp_watch *watch, struct bp_profile *profile, int64_t now_us);
void bp_watch_clear(struct bp_watch *watch);
