/* analyzer/analysis/backlog.h: advice on blocks that pile up waiting to be run. */
#pragma once
#include "analyzer/analysis/analysis.h"

#define BP_ADVICE_BACKLOG "backlog"

/* Appends to the analysis's advice. */
void bp_advise_on_backlogs(struct bp_analysis *analysis);
