/* analyzer/views/text_summary.h: a profile in a few lines. */
#pragma once
#include "analyzer/analysis/analysis.h"
#include "analyzer/views/pen.h"

/* The head of the text report: what ran, the totals and the verdict. */
void bp_put_overview(const struct bp_pen *pen, const struct bp_analysis *analysis);

/* What `run` leaves on stderr: the totals, the hottest spot, a line for each finding, and notes. */
void bp_put_brief(const struct bp_pen *pen, const struct bp_analysis *analysis);
