/* analyzer/image/leak_scan.h: gives another process its leak verdict. Each returns the bytes of a
 * state file with that verdict in it, or NULL. */
#pragma once
#include "analyzer/base/error.h"

#include <sys/types.h>

GBytes *bp_scan_process(pid_t pid, struct bp_error *err);
GBytes *bp_scan_core(const char *path, struct bp_error *err);
