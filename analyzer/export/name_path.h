/* analyzer/export/name_path.h: a stack as a list of function names, outermost first. */
#pragma once
#include "analyzer/profile/profile.h"

/* Appends to `names`, and returns how many it added: at least one. The names are the profile's. */
size_t bp_name_path(const struct bp_profile *profile, int32_t stack, const struct bp_hops *trail,
                    GPtrArray *names);

/* Appends "main;serve;enqueue". A semicolon inside a name becomes a colon. */
void bp_fold_names(GString *line, const char *const *names, size_t count);
