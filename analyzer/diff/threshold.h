/* analyzer/diff/threshold.h: decides whether a diff is a regression.
 * Only totals count, so work that moved from one place to another is none. */
#pragma once
#include "analyzer/base/error.h"
#include "analyzer/diff/diff.h"

struct bp_threshold {
    double percent;
    bool measures[BP_MEASURE_COUNT];
    bool findings; /* an error that appeared */
};

/* `percent` is "5", "2.5%" or NULL for 0. `fail_on` is "copies,findings" or NULL for the default.
 */
bool bp_parse_threshold(struct bp_threshold *threshold, const char *percent, const char *fail_on,
                        struct bp_error *err);

void bp_apply_threshold(struct bp_diff *diff, const struct bp_threshold *threshold);
