/* analyzer/profile/load.h: reads profiles and state files, from any machine, into a profile.
 * Trust:   none. Whatever is wrong gives an error that names the file and the cause.
 * Failure: the profile may hold part of the bad file, and is only good for freeing. */
#pragma once
#include "analyzer/base/error.h"
#include "analyzer/profile/profile.h"

/* `path` is a profile, a state file, a pipe or a folder that holds at least one profile. If it is
 * missing and PATH.state exists, that is read. A file that is named twice counts once. */
bool bp_profile_load(struct bp_profile *profile, char *const *paths, size_t count,
                     struct bp_error *err);

/* The profiles in a folder, sorted; there may be none. */
GPtrArray *bp_list_profiles(const char *folder, struct bp_error *err);

/* Reads JSON, or the contents of a state file, which must be 16-byte aligned. */
bool bp_profile_load_bytes(struct bp_profile *profile, const char *origin, const void *bytes,
                           size_t size, struct bp_error *err);
