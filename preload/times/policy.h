/* preload/times/policy.h: whether waits and runs may be timed in this process. */
#pragma once
#include "preload/common/hints.h"
#include <link.h>

/* Call exclusively, once the settings are read. */
void bp_timing_start(void);

/* Call exclusively, for a module that has literals. */
void bp_timing_admit(const struct link_map *module);

bool bp_may_time_waits(void);

/* Also false where a diverted return would show: under a debugger or a sanitizer, and once a
 * module with literals can walk its own stack. */
bool bp_may_time_runs(void);
