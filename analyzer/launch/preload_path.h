/* analyzer/launch/preload_path.h: finds libblockprof.so, wherever the prefix has been moved. */
#pragma once
#include "analyzer/base/error.h"

#define BP_PRELOAD_NAME "libblockprof.so"

/* An absolute path, to be freed with g_free(). */
char *bp_find_preload(struct bp_error *err);

/* The loader splits LD_PRELOAD at spaces and colons and expands $NAME in it, with no way to quote.
 */
bool bp_fits_ld_preload(const char *path);
