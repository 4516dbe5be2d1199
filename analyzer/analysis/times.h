/* analyzer/analysis/times.h: how long the blocks of some sites waited, or ran, as far as their
 * samples tell. */
#pragma once
#include "analyzer/profile/profile.h"

struct bp_times {            /* all zero is unknown */
    int64_t samples, events; /* which those stand for */
    bool is_estimate;        /* not every event was timed */
    double p50_us, p99_us, unrounded_total_us;
    int64_t total_us;
    int32_t behind; /* of waits, if known: the site that ran during most of them; or BP_NONE */
};

struct bp_times bp_times_of(const struct bp_profile *profile, const int32_t *sites, size_t count,
                            enum bp_time_kind kind);

/* The same for one site, without the percentiles and `behind`. */
struct bp_times bp_total_times_of(const struct bp_profile *profile, const struct bp_site *site,
                                  enum bp_time_kind kind);
