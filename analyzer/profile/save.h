/* analyzer/profile/save.h: writes a profile, with whatever symbols it has, as one JSON file. */
#pragma once
#include "analyzer/base/error.h"
#include "analyzer/profile/profile.h"

#include <stdio.h>

/* False if it is too large to be read back. Write errors are left in the stream. */
bool bp_profile_write(const struct bp_profile *profile, FILE *stream);

/* The file appears whole or not at all, readable by its owner only. */
bool bp_profile_save(const struct bp_profile *profile, const char *path, struct bp_error *err);
