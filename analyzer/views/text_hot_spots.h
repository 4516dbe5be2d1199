/* analyzer/views/text_hot_spots.h: the performance sections of the text report. */
#pragma once
#include "analyzer/views/pen.h"
#include "analyzer/views/view.h"

/* Each writes a heading and its rows, or nothing when there are none. */
void bp_put_hot_spots(const struct bp_pen *pen, const struct bp_analysis *analysis, size_t rows);
void bp_put_literals(const struct bp_pen *pen, const struct bp_analysis *analysis, size_t rows);
