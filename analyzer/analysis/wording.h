/* analyzer/analysis/wording.h: gives a joined finding its title, explanation and fix. */
#pragma once
#include "analyzer/analysis/finding.h"

void bp_word_leak(struct bp_profile *profile, struct bp_finding *finding); /* or cycle, reachable */
void bp_word_misuse(struct bp_profile *profile, struct bp_finding *finding);

extern const char *const bp_use_participles[BP_USE_COUNT]; /* "invoked", "copied" */
