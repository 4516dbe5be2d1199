/* analyzer/base/file.h: reads files whose names and sizes cannot be trusted. */
#pragma once
#include "analyzer/base/error.h"
#include <sys/stat.h>

/* Returns the bytes with a NUL after them, to be freed with g_free(). Past `limit` it fails,
 * at once if the size is known. */
char *bp_read_file(const char *path, size_t limit, size_t *size, struct bp_error *err);

/* A descriptor for reading, or -1. A profile or a core file may name anything, and merely opening a
 * device can have effects. */
int bp_open_regular_file(const char *path, struct stat *status);

/* 0 if the text does not start with UTF-8's byte-order mark. */
size_t bp_byte_order_mark_size(const char *text, size_t size);
