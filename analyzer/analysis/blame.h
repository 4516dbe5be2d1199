/* analyzer/analysis/blame.h: which reference to a leaked block was never given back. */
#pragma once
#include "analyzer/profile/profile.h"

/* Returns the site of the unbalanced Block_copy: `member->site`, or an extra reference from the
 * member's ledger. The profile is symbolized. Leaks that are blamed on one place are one finding.
 */
int32_t bp_blame(const struct bp_profile *profile, const struct bp_leak_member *member);
