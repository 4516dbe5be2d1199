/* analyzer/live/state_files.h: finds the state files of a running process and its descendants.
 * The processes are neither stopped nor signalled, and only their owner can read the files. */
#pragma once
#include "analyzer/base/error.h"

#include <sys/types.h>

/* Returns at least one path, or NULL with the reason why there is none. */
GPtrArray *bp_find_state_files(pid_t pid, struct bp_error *err);
