/* analyzer/profile/json_reader.h: parses a JSON profile, and merges its entries into the tables. */
#pragma once
#include "analyzer/base/error.h"
#include "analyzer/profile/profile.h"

bool bp_profile_merge_json(struct bp_profile *profile, const char *origin, const char *text,
                           size_t size, struct bp_error *err);
