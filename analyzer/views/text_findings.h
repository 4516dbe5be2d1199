/* analyzer/views/text_findings.h: findings and notes as text, for every verb that prints them. */
#pragma once
#include "analyzer/analysis/finding.h"
#include "analyzer/analysis/notes.h"
#include "analyzer/views/pen.h"

/* A blank line, then all that is known of the finding. */
void bp_put_finding(const struct bp_pen *pen, const struct bp_finding *finding);

/* One line: severity, kind, title and place. */
void bp_put_finding_line(const struct bp_pen *pen, const struct bp_finding *finding);

/* Part of a line: "2 errors, 1 warning" or "no findings". */
void bp_put_finding_tally(const struct bp_pen *pen, const struct bp_findings *findings);

void bp_put_notes(const struct bp_pen *pen, const struct bp_notes *notes);
void bp_put_paths(const struct bp_pen *pen, const struct bp_finding *finding, int indent);
