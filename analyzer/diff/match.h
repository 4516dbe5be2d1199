/* analyzer/diff/match.h: finds the same hot spots and findings in runs of different builds.
 * Lines and addresses move, so spots are paired by function, source text and captures first. */
#pragma once
#include "analyzer/analysis/analysis.h"

/* For each hot spot of `new`, the index of its partner in `old`, or BP_NONE. No spot has two
 * partners. Both analyses are grouped alike. Free the array with g_free(). */
int32_t *bp_match_hot_spots(const struct bp_analysis *old, const struct bp_analysis *new);

/* The same for findings. */
int32_t *bp_match_findings(const struct bp_analysis *old, const struct bp_analysis *new);

/* Where a spot is in the source: its literal when grouped by literal. May be NULL. */
const struct bp_place *bp_spot_anchor(const struct bp_analysis *analysis,
                                      const struct bp_hot_spot *spot);
