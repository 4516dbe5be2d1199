/* analyzer/views/text_memory.h: what was alive, over time and at the end, in the text report. */
#pragma once
#include "analyzer/analysis/analysis.h"
#include "analyzer/views/pen.h"

/* Each writes a heading and at most `rows` places, or nothing when there is nothing to say. */
void bp_put_memory(const struct bp_pen *pen, const struct bp_analysis *analysis, size_t rows);
void bp_put_reachable(const struct bp_pen *pen, const struct bp_analysis *analysis, size_t rows);
