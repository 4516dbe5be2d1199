/* analyzer/image/sources.h: where an image comes from. Each gives its regions, files and threads,
 * or NULL. */
#pragma once
#include "analyzer/image/outside_image.h"

/* The process is held only while its memory is copied. */
struct bp_outside_image *bp_copy_process(pid_t pid, struct bp_error *err);

/* From the kernel or from gcore. The file is not trusted. */
struct bp_outside_image *bp_read_core(const char *path, struct bp_error *err);
