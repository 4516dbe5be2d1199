/* analyzer/base/file.h: reads a whole file or pipe whose size cannot be trusted. */
#pragma once
#include "analyzer/base/error.h"

/* Returns the bytes with a NUL after them, to be freed with g_free(). Past `limit` it fails,
 * at once if the size is known. */
char *bp_read_file(const char *path, size_t limit, size_t *size, struct bp_error *err);
