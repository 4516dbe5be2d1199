/* analyzer/live/processes.h: what /proc says of running processes. Any of them may end at any time.
 */
#pragma once
#include "analyzer/base/options.h"

#include <sys/types.h>

/* The operands must be one process ID. */
bool bp_parse_pid(const struct bp_arguments *arguments, pid_t *pid, struct bp_error *err);

/* The last number on a line of /proc/PID/status, such as "PPid"; or -1. */
long bp_process_status(pid_t pid, const char *field);

/* The text of the process's memory map, for g_free(). NULL with errno set on failure: ESRCH if the
 * process has ended, whether or not its parent has collected it. */
char *bp_process_maps(pid_t pid);

/* An array of pid_t: children, their children, and so on. */
GArray *bp_process_descendants(pid_t pid);
