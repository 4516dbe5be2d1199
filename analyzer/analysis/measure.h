/* analyzer/analysis/measure.h: the quantities that stacks are weighed by and runs compared by. */
#pragma once
#include "analyzer/analysis/counts.h"
#include "analyzer/base/text.h"

/* clang-format off */
#define BP_MEASURES(X)                 \
    X(BP_MEASURE_COPIES, "copies")     \
    X(BP_MEASURE_BYTES, "bytes")       \
    X(BP_MEASURE_PEAK, "peak")         \
    X(BP_MEASURE_LIVE, "live")         \
    X(BP_MEASURE_LEAKED, "leaked")     \
    X(BP_MEASURE_WAIT, "wait")         \
    X(BP_MEASURE_RUN, "run")

enum bp_measure { BP_MEASURES(BP_ENUMERATOR) BP_MEASURE_COUNT }; /* copies, bytes, microseconds */
/* clang-format on */

extern const char *const bp_measure_names[];  /* ends with NULL */
extern const char *const bp_measure_labels[]; /* "Bytes at peak" */

int64_t bp_measure_of(const struct bp_counts *counts, enum bp_measure measure);
struct bp_phrase bp_measure_text(enum bp_measure measure, int64_t amount);

struct bp_analysis;
struct bp_counts bp_site_counts(const struct bp_analysis *analysis, size_t site);
