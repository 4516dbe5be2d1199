/* analyzer/analysis/fates.h: what became of one literal's blocks at one place in the source.
 * This is the evidence for advice. Events inside copy helpers are left out: no line of the program
 * asks for them. */
#pragma once
#include "analyzer/analysis/analysis.h"

struct bp_fate {
    const struct bp_place *place;
    int32_t literal;
    int32_t stack; /* the busiest */
    int64_t copies, bytes, live, leaked, sum_of_peaks, freed_uninvoked;
    int64_t freed_by_caller; /* at once, further on in the function that copied them */
    int64_t own_retains;     /* taken by the user's code, not by a library on its behalf */
    bool still_rising;       /* the peak rose many times, and did so late in the run */
    int64_t busiest_count;
};

/* Free the array with g_free(). */
struct bp_fate *bp_find_fates(const struct bp_analysis *analysis, size_t *count);
