/* analyzer/analysis/cell_name.h: which __block variable a cell is. */
#pragma once
#include "analyzer/profile/profile.h"

/* "__block variable 'total'". The record does not say which of a block's variables was moved, nor
 * which block of a nest moved it, so all of its size are named. Free it with g_free(). */
char *bp_cell_name(const struct bp_profile *profile, const struct bp_site *move);
