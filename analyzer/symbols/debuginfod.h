/* analyzer/symbols/debuginfod.h: debug files from the servers in $DEBUGINFOD_URLS.
 * The client library brings an HTTP stack with it, so it is loaded only when asked for. */
#pragma once
#include "analyzer/base/error.h"

/* Fails if the library is not installed or no server is named. */
bool bp_debuginfod_check(struct bp_error *err);

/* The path of the downloaded file, or NULL. Free it with g_free(). */
char *bp_debuginfod_fetch(const char *build_id);
