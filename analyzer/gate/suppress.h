/* analyzer/gate/suppress.h: applies suppressions to a profile, and suggests new ones.
 * The profile is symbolized, and has not been analyzed yet. */
#pragma once
#include "analyzer/gate/suppressions.h"

/* Takes what any rule matches out of the profile, and marks every such rule as used. A `leak` rule
 * covers cycles too, as it does for LeakSanitizer. */
void bp_suppress(struct bp_profile *profile, struct bp_suppressions *suppressions);

/* A suppressions file that covers all that the profile has of these kinds. Free it with g_free().
 */
char *bp_suggest_suppressions(struct bp_profile *profile, unsigned kinds);
