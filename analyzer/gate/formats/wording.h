/* analyzer/gate/formats/wording.h: the text that the formats share.
 * Each result is printable apart from its line ends. Free it with g_free(). */
#pragma once
#include "analyzer/gate/verdict.h"

/* All that the terminal would show of it, without colour. */
char *bp_finding_details(const struct bp_profile *profile, const struct bp_finding *finding);

char *bp_unused_suppression_sentence(const struct bp_suppression *rule);

/* "error", "warning" or "note": how a CI service should show it. Not to be freed. */
const char *bp_judged_level(const struct bp_judged *judged);

/* The file of the line to fix, from the source root; or NULL. */
char *bp_finding_file(const struct bp_verdict *verdict, const struct bp_finding *finding);
