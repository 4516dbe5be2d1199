/* analyzer/analysis/advice.h: changes that the counts support, and what each would save.
 * docs/reports.md states the thresholds. Where the counts allow two readings, nothing is said. */
#pragma once
#include "analyzer/analysis/analysis.h"

#define BP_ADVICE_GROWTH "unbounded-growth"

/* Fills in `analysis->advice`, from the rest of the analysis. */
void bp_advise(struct bp_analysis *analysis);
