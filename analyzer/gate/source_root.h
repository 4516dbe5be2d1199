/* analyzer/gate/source_root.h: the folder that CI services expect paths to be relative to.
 * Free each result with g_free(). */
#pragma once
#include "analyzer/base/error.h"

/* The real path of `given`. Without it, the top of the git work tree that we are in, or else the
 * current folder. */
char *bp_find_source_root(const char *given, struct bp_error *err);

/* Relative if the file lies under the root, or was recorded as relative. Otherwise absolute. */
char *bp_path_from_root(const char *root, const char *file);
