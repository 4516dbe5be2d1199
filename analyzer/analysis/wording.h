/* analyzer/analysis/wording.h: gives a joined finding its title, explanation and fix. */
#pragma once
#include "analyzer/analysis/finding.h"

void bp_word_leak(struct bp_profile *profile, struct bp_finding *finding); /* or cycle, reachable */
void bp_word_swift_leak(struct bp_profile *profile, struct bp_finding *finding);
void bp_word_misuse(struct bp_profile *profile, struct bp_finding *finding);
/* After those: replaces what would be wrong in Objective-C. */
void bp_reword_for_objc(struct bp_profile *profile, struct bp_finding *finding);

bool bp_is_noescape(const struct bp_profile *profile, int32_t literal);

extern const char *const bp_use_participles[BP_USE_COUNT]; /* "invoked", "copied" */

/* The ledger's line for the finding's place, or NULL. */
const struct bp_ledger_line *bp_blamed_line(const struct bp_finding *finding);
/* "ref.c:8 (called at main.c:41)". Free it with g_free(). */
char *bp_name_line(const struct bp_profile *profile, const struct bp_ledger_line *line);
/* Sentences that list the suspects; NULL if the blamed line is certain. */
const char *bp_word_doubt(struct bp_profile *profile, const struct bp_finding *finding);
