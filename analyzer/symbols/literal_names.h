/* analyzer/symbols/literal_names.h: names a block as people think of it. */
#pragma once
#include "analyzer/profile/profile.h"

/* Sets `name`, `owner`, `type` and `place`. Every frame must have its places. */
void bp_name_literal(struct bp_profile *profile, struct bp_literal *literal);
