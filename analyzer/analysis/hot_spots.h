/* analyzer/analysis/hot_spots.h: where blocks are copied, grouped and ranked.
 * A nested copy or cell move belongs to the spot of the copy that caused it. When grouping by
 * literal, a nested copy belongs to its own literal instead. */
#pragma once
#include "analyzer/analysis/counts.h"
#include "analyzer/analysis/times.h"

enum bp_grouping { BP_GROUP_BY_SITE, BP_GROUP_BY_STACK, BP_GROUP_BY_LITERAL };
enum bp_ranking {
    BP_RANK_BY_COPIES,
    BP_RANK_BY_BYTES,
    BP_RANK_BY_CALLS,
    BP_RANK_BY_WAIT,
    BP_RANK_BY_RUN
};
extern const char *const bp_grouping_names[], *const bp_ranking_names[]; /* end with NULL */

/* The figure that ranks. */
int64_t bp_weight(const struct bp_counts *counts, enum bp_ranking ranking);

/* The objects of one literal and size that a spot made: its size distribution. */
struct bp_spot_part {
    int32_t literal; /* BP_NONE for cells */
    bool cell, nested;
    int64_t size, count;
    const struct bp_site *site; /* one of those that made them */
};

struct bp_hot_spot {
    const struct bp_place *place;  /* what its busiest site is charged to; may be NULL */
    int32_t stack, literal;        /* those of its busiest site; either may be BP_NONE */
    int64_t stack_count;           /* distinct stacks that copy or retain here */
    const struct bp_site *busiest; /* NULL if `stack` is BP_NONE */
    struct bp_counts counts;
    struct bp_times times[BP_TIME_KIND_COUNT];
    /* The most blocks alive at once. Sites peak at different times, so for a spot with several
     * this is the most that is certain, and `peak_is_exact` may be false. */
    int64_t peak_blocks;
    bool peak_is_exact;
    struct bp_spot_part *parts; /* most copied first, nested ones last */
    size_t part_count;
    const int32_t *sites;
    size_t site_count;
};

/* May be NULL. */
static inline const struct bp_hops *bp_spot_trail(const struct bp_hot_spot *spot)
{
    return spot->busiest ? &spot->busiest->queued_from : NULL;
}

struct bp_hot_spots {
    struct bp_hot_spot *items; /* hottest first */
    size_t count;
    int32_t *site_storage;
};

/* By site or stack, a spot is somewhere that copies or retains. By literal, every literal with an
 * event has one, and it also counts that literal's releases and invocations. */
struct bp_hot_spots bp_find_hot_spots(const struct bp_profile *profile,
                                      const int64_t *leaked_by_site, enum bp_grouping grouping,
                                      enum bp_ranking ranking);

/* The user's place that made the copy, if the spot is charged to another; or NULL. */
const struct bp_place *bp_spot_wrapper(const struct bp_profile *profile,
                                       const struct bp_hot_spot *spot);

/* Sets the spot's peak from its sites. */
void bp_find_peak(const struct bp_profile *profile, struct bp_hot_spot *spot);
void bp_hot_spots_clear(struct bp_hot_spots *spots);
