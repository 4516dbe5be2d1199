#include "analyzer/analysis/measure.h"

#include "analyzer/analysis/analysis.h"

const char *const bp_measure_names[] = {BP_MEASURES(BP_NAME) NULL};

const char *const bp_measure_labels[] = {
    [BP_MEASURE_COPIES] = "Copies",       [BP_MEASURE_BYTES] = "Bytes copied",
    [BP_MEASURE_PEAK] = "Bytes at peak",  [BP_MEASURE_LIVE] = "Live bytes",
    [BP_MEASURE_LEAKED] = "Leaked bytes", [BP_MEASURE_WAIT] = "Time waiting",
    [BP_MEASURE_RUN] = "Time running",
};

int64_t bp_measure_of(const struct bp_counts *counts, enum bp_measure measure)
{
    const int64_t amounts[] = {
        [BP_MEASURE_COPIES] = counts->copies,       [BP_MEASURE_BYTES] = counts->bytes,
        [BP_MEASURE_PEAK] = counts->at_peak_bytes,  [BP_MEASURE_LIVE] = counts->live_bytes,
        [BP_MEASURE_LEAKED] = counts->leaked_bytes, [BP_MEASURE_WAIT] = counts->wait_us,
        [BP_MEASURE_RUN] = counts->run_us,
    };
    return amounts[measure];
}

struct bp_phrase bp_measure_text(enum bp_measure measure, int64_t amount)
{
    if (measure == BP_MEASURE_WAIT || measure == BP_MEASURE_RUN)
        return bp_elapsed((double)amount);
    return measure == BP_MEASURE_COPIES ? bp_number(amount) : bp_bytes(amount);
}

struct bp_counts bp_site_counts(const struct bp_analysis *analysis, size_t site)
{
    struct bp_counts counts = {0};
    bp_counts_add_site(&counts, analysis->profile, &analysis->profile->sites[site],
                       analysis->leaked_by_site[site]);
    return counts;
}
