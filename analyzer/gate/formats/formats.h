/* analyzer/gate/formats/formats.h: a verdict for people and for CI services.
 * Names from the program stay text in each. Write errors are left in the stream. */
#pragma once
#include "analyzer/gate/verdict.h"

#include <stdio.h>

typedef void bp_verdict_format(FILE *out, const struct bp_verdict *verdict);

bp_verdict_format bp_write_check_text, bp_write_junit, bp_write_sarif, bp_write_github_annotations;
