/* analyzer/diff/diff.h: what changed between two runs. Every view of a diff is drawn from this.
 * It borrows both analyses, which are grouped alike, by site or by literal. */
#pragma once
#include "analyzer/analysis/analysis.h"
#include "analyzer/analysis/measure.h"

enum bp_change {
    BP_APPEARED,
    BP_GREW,
    BP_SHRANK,
    BP_GONE,      /* a hot spot */
    BP_FIXED,     /* a finding */
    BP_UNCHECKED, /* a finding is absent, but the new run could not have shown it */
    BP_UNCHANGED,
};
extern const char *const bp_change_names[];

struct bp_spot_change {
    enum bp_change change;
    const struct bp_analysis *analysis; /* the new one, unless the spot is gone */
    const struct bp_hot_spot *spot;     /* of `analysis` */
    const struct bp_counts *old, *new;  /* all zero where the spot is absent */
    int32_t old_row, new_row;           /* among each run's hot spots, or BP_NONE */
};

struct bp_finding_change {
    enum bp_change change;
    const struct bp_analysis *analysis; /* the new one, unless the finding is absent there */
    const struct bp_finding *finding;   /* of `analysis` */
    int64_t old_count, new_count;
};

struct bp_path_change {
    const char *pattern; /* as in struct bp_path */
    struct bp_path_amount {
        int64_t count, retained_bytes;
    } old, new;
};

struct bp_diff {
    const struct bp_analysis *old, *new;
    const char *old_name, *new_name; /* printable */
    struct bp_spot_change *spots;    /* only those that changed, the largest change first */
    size_t spot_count, unchanged_spots;
    struct bp_finding_change *findings; /* all, in the order of enum bp_change */
    size_t finding_count;
    struct bp_path_change *paths; /* only those that changed, the most grown first */
    size_t path_count;
    bool knows_old_leaks, knows_new_leaks;
    /* Set by bp_apply_threshold(): */
    bool gated;
    const char **regressions; /* clauses */
    size_t regression_count;
    const char *doubt; /* a clause: why finding no regression proves nothing; or NULL */
};

struct bp_diff bp_compare(const struct bp_analysis *old, const struct bp_analysis *new);
void bp_diff_clear(struct bp_diff *diff);

/* Where a spot is in the source: its literal when grouped by literal. May be NULL. */
const struct bp_place *bp_spot_anchor(const struct bp_analysis *analysis,
                                      const struct bp_hot_spot *spot);

/* The measures that a hot spot is compared by, in order of precedence. The peak is not among them,
 * as it depends on timing. Times are never equal, so only a large change in them counts. */
enum { BP_SPOT_MEASURE_COUNT = 6 };
extern const enum bp_measure bp_spot_measures[BP_SPOT_MEASURE_COUNT];

/* A whole run's amount. Its peak is that of its largest process. */
int64_t bp_total_of(const struct bp_analysis *analysis, enum bp_measure measure);
/* False for leaked bytes when that side was checked for them less than the other, or not at all;
 * and for times that it did not take. */
bool bp_total_is_known(const struct bp_diff *diff, const struct bp_analysis *side,
                       enum bp_measure measure);

/* Both sides know it. */
bool bp_is_comparable(const struct bp_diff *diff, enum bp_measure measure);
