/* analyzer/gate/baseline.h: a list of findings that a team has accepted for now, and its file.
 * docs/ci.md describes the format. */
#pragma once
#include "analyzer/analysis/match/traits.h"
#include "analyzer/base/error.h"

#include <stdio.h>

/* Both add to `baseline`, which must be cleared even after a failure. */
bool bp_baseline_read(struct bp_trait_list *baseline, const char *path, struct bp_error *err);
bool bp_baseline_parse(struct bp_trait_list *baseline, const char *text, struct bp_error *err);

/* The entries are written sorted, so the file changes only where the findings do. */
void bp_baseline_write(FILE *out, const struct bp_trait_list *baseline);
