/* analyzer/gate/bystanders.h: the modules that no finding can be about, whatever their symbols say.
 * Reading those, a compiler's above all, would be most of what a check costs. */
#pragma once
#include "analyzer/profile/profile.h"

/* For each module, in an array to be freed with g_free(). The profile needs no symbols. */
bool *bp_find_bystanders(const struct bp_profile *profile);
