/* analyzer/html/graph.h: an analysis's sites, with their stacks and places, as packed tables.
 * Tables refer to each other by row, and to `texts` by index; -1 is none. Releases are left out. */
#pragma once
#include "analyzer/analysis/analysis.h"

#include <jansson.h>

/* There is a table of hot spots for the analysis's grouping, or for every one, and each site names
 * its spot in each. Returns a new reference. */
json_t *bp_graph_json(const struct bp_analysis *analysis, bool every_grouping);
