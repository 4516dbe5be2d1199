/* analyzer/analysis/evidence.h: turns what the processes recorded into drafts of findings. */
#pragma once
#include "analyzer/analysis/draft.h"

void bp_draft_leaks(struct bp_drafts *drafts);
/* `unreachable` is, for each site, how many of its reachable objects are in another finding. */
void bp_draft_reachable(struct bp_drafts *drafts, const int64_t *unreachable);

/* Dangling captures go to `hints` when debug information cannot judge them, and nowhere when it
 * says that the word is no pointer. */
void bp_draft_misuses(struct bp_drafts *drafts, struct bp_drafts *hints);

/* Gives the finding what this leak or holding retains, its path, and its cycle unless it has a
 * shorter one. */
void bp_draft_steps(struct bp_profile *profile, struct bp_finding *finding,
                    const struct bp_leak *leak);
