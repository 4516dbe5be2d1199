/* analyzer/analysis/scope.h: the rows of a profile's tables that belong to one process, or to all.
 */
#pragma once
#include "analyzer/profile/profile.h"

struct bp_rows {
    size_t first, end;
};

struct bp_scope {
    struct bp_rows sites, leaks, misuses;
};

#define BP_FOR_EACH_ROW(index, rows)                                                               \
    for (size_t index = (rows).first; (index) < (rows).end; (index)++)

/* BP_NONE stands for all. */
struct bp_scope bp_scope_of(const struct bp_profile *profile, int32_t process);
