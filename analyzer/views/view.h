/* analyzer/views/view.h: the formats of `blockprof report`. Each only draws the analysis.
 * Write errors are left in the stream, for bp_output_close() to report. */
#pragma once
#include "analyzer/analysis/analysis.h"

#include <stdio.h>

enum { BP_TOP_DEFAULT = -1, BP_TOP_ALL = 0 };

struct bp_view_options {
    int64_t top; /* rows in each ranked list; the default depends on the format */
    bool colour;
    bool full_stacks; /* system frames too, and no cut at a few callers */
};

typedef void bp_view(FILE *out, const struct bp_analysis *analysis,
                     const struct bp_view_options *options);

bp_view bp_write_text_report, bp_write_json_report;

static inline size_t bp_rows_shown(const struct bp_view_options *options, size_t by_default,
                                   size_t rows)
{
    if (options->top == BP_TOP_ALL)
        return rows;
    return MIN(rows, options->top == BP_TOP_DEFAULT ? by_default : (size_t)options->top);
}
