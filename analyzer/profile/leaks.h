/* analyzer/profile/leaks.h: where the roots of a profile's leaks were made. */
#pragma once
#include "analyzer/profile/profile.h"

/* The site that made the first of the leak's roots. */
const struct bp_site *bp_leak_site(const struct bp_profile *profile, const struct bp_leak *leak);

/* Sets each leak's `alike_roots`. An unrolled loop makes many stacks of the same lines. */
void bp_count_alike_leaks(struct bp_profile *profile);
