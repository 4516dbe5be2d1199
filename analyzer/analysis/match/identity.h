/* analyzer/analysis/match/identity.h: a name for a finding, for tools that see one run at a time.
 * They keep these names, so the recipe must not change. Given both runs, ask match.h instead. */
#pragma once
#include "analyzer/analysis/finding.h"

/* Puts the findings in source order, and sets each `identity`. */
void bp_identify_findings(struct bp_profile *profile, struct bp_findings *findings);
