/* analyzer/profile/profile_file.h: reads the bytes of a profile or a state file, up to its limit.
 */
#pragma once
#include "analyzer/base/error.h"

/* As bp_read_file(), but gives only the part of a state file that is in use. */
char *bp_read_profile_file(const char *path, size_t *size, struct bp_error *err);
