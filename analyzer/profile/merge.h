/* analyzer/profile/merge.h: checks the entries of one profile, and adds them to the tables.
 * Trust: none. The first fault is reported, with its path in the document. */
#pragma once
#include "analyzer/base/error.h"
#include "analyzer/profile/profile.h"

bool bp_profile_merge(struct bp_profile *profile, const char *origin,
                      struct bp_entry_source *source, struct bp_error *err);
