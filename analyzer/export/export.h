/* analyzer/export/export.h: the formats of `blockprof export`, for other tools to read.
 * Write errors are left in the stream, for bp_output_close() to report. */
#pragma once
#include "analyzer/analysis/analysis.h"
#include "analyzer/analysis/measure.h"

#include <stdio.h>

/* Gzipped protobuf, with a sample for each site that copies a block or moves a cell. */
void bp_export_pprof(FILE *out, const struct bp_analysis *analysis);

/* "main;serve;enqueue 42": one sorted line for each distinct list of function names. */
void bp_export_folded(FILE *out, const struct bp_analysis *analysis, enum bp_measure weight);

/* RFC 4180, with a row for each hot spot. No cell can be taken for a formula. */
void bp_export_csv(FILE *out, const struct bp_analysis *analysis);
