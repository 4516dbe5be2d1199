/* analyzer/analysis/identity.h: names a finding by what stays the same from build to build. */
#pragma once
#include "analyzer/analysis/finding.h"

/* Puts the findings in source order, and sets each `identity`. */
void bp_identify_findings(struct bp_profile *profile, struct bp_findings *findings);
