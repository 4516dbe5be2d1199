/* analyzer/diff/diff_view.h: the formats of `blockprof diff`. Each only draws the diff.
 * Write errors are left in the stream, for bp_output_close() to report. */
#pragma once
#include "analyzer/diff/diff.h"
#include "analyzer/views/view.h"

#include <jansson.h>

enum {
    BP_DIFF_ROWS = 20,
    BP_DIFF_DATA_ROWS = 1000
}; /* by default: for reading; in JSON and HTML */

typedef void bp_diff_view(FILE *out, const struct bp_diff *diff,
                          const struct bp_view_options *options);

bp_diff_view bp_write_text_diff, bp_write_markdown_diff, bp_write_json_diff;

/* The whole of the JSON view, with the first `rows` hot spots. Returns a new reference. */
json_t *bp_diff_json(const struct bp_diff *diff, size_t rows);
