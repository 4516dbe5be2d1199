/* analyzer/gate/salvage.h: loads the profiles that can be read, so that a damaged one hides no
 * findings in the rest. Each that cannot becomes a gap. Neither function returns NULL. */
#pragma once
#include "analyzer/gate/gaps.h"

struct bp_profile *bp_load_readable(char *const *paths, size_t count, struct bp_gaps *gaps);

/* For paths that have already failed to load together, for that cause. */
struct bp_profile *bp_salvage(char *const *paths, size_t count, struct bp_error cause,
                              struct bp_gaps *gaps);
