/* analyzer/analysis/trails.h: continues the stacks of findings in the code that queued the work. */
#pragma once
#include "analyzer/analysis/analysis.h"
#include "analyzer/analysis/scope.h"

/* One stack may have been queued from several places. A trace gets the trail of the finding's own
 * misuse, or else of the site there that lost, kept or made the most objects. */
void bp_continue_traces(struct bp_analysis *analysis, struct bp_scope scope,
                        const int64_t *lost_by_site);
