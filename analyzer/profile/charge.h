/* analyzer/profile/charge.h: the line that a copy is charged to. Code that copies a block which was
 * written elsewhere is a wrapper, and its caller is the one who can change anything.
 * The profile's literals have been named. */
#pragma once
#include "analyzer/profile/profile.h"

/* Sets each site's `charged`. That is the user's place on its stack, unless that is a wrapper's:
 * then the line that wrote the block. For a library's own block, it is the user's place where the
 * work was queued. A nested event is charged as its root is, and a site without a stack to NULL. */
void bp_charge_sites(struct bp_profile *profile);

/* Wrappers are recognised by names. If only one of the profiles lacks those, as a stripped build's
 * does, both then charge the wrappers themselves. Call before they are analyzed. */
void bp_charge_alike(struct bp_profile *a, struct bp_profile *b);
