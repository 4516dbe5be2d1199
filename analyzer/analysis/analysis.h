/* analyzer/analysis/analysis.h: the one analysis that every view is drawn from.
 * It borrows its profile, which must outlive it. The same profiles give the same analysis, in
 * whatever order their events were recorded. */
#pragma once
#include "analyzer/analysis/finding.h"
#include "analyzer/analysis/hot_spots.h"
#include "analyzer/analysis/notes.h"

/* Each leaves out more, which is then empty. A large profile takes that much less time. */
enum bp_extent {
    BP_EVERYTHING,
    BP_NO_ADVICE, /* nor `literals` */
    BP_NO_HOT_SPOTS,
};

struct bp_analysis_options { /* all zero is the default */
    enum bp_grouping grouping;
    enum bp_ranking ranking;
    enum bp_extent extent;
};

/* A change that the counts support. Its text belongs to the profile: see bp_profile_format(). */
struct bp_advice {
    const char *kind;   /* a stable word, such as "large-capture" */
    const char *title;  /* what was seen: one line, with no full stop */
    const char *action; /* what to change: sentences */
    const char *saving; /* what that would bring: a phrase */
    const struct bp_place *place;
    int32_t literal, stack;
    int64_t saved_copies, saved_bytes;
};

struct bp_analysis {
    struct bp_profile *profile;
    struct bp_analysis_options options;

    struct bp_counts totals;
    int64_t copying_stacks;
    int64_t started_us;               /* the first start, from which views count time */
    int64_t duration_us;              /* from the first start to the last end */
    const struct bp_process *highest; /* had the most bytes alive at once; all zero if none ran */
    size_t verdict_count;             /* processes whose leak scan ran */
    int64_t *leaked_by_site;          /* lost objects, for each site of the profile */
    int64_t *unreachable_by_site;     /* see bp_draft_reachable() */

    struct bp_hot_spots hot_spots; /* as the options ask */
    struct bp_hot_spots literals;  /* grouped by literal */

    struct bp_findings findings;  /* errors and warnings */
    struct bp_findings hints;     /* dangling captures that no debug information confirms */
    struct bp_findings reachable; /* alive and reachable at exit, by the place of the copy */
    struct bp_notes notes;

    struct bp_advice *advice; /* an array as in array.h; most valuable first */
    size_t advice_count;
};

/* The profile has been through bp_symbolize(). `options` may be NULL. */
struct bp_analysis *bp_analyze(struct bp_profile *profile,
                               const struct bp_analysis_options *options);

/* Only the findings, hints, reachable blocks and notes, as if that process had run alone. */
struct bp_analysis *bp_analyze_process(const struct bp_analysis *whole, int32_t process);

void bp_analysis_free(struct bp_analysis *analysis);

typedef struct bp_analysis bp_analysis;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bp_analysis, bp_analysis_free)
