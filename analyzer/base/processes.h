/* analyzer/base/processes.h: what /proc says of running processes. Any of them may end at any time.
 */
#pragma once
#include "analyzer/base/options.h"

#include <sys/types.h>

#define BP_DELETED " (deleted)" /* follows the path of a mapped file that is gone */

/* The operands must be one process ID. */
bool bp_parse_pid(const struct bp_arguments *arguments, pid_t *pid, struct bp_error *err);

/* The last number on a line of /proc/PID/status, such as "PPid"; or -1. */
long bp_process_status(pid_t pid, const char *field);

/* As the process knows it, which differs from ours inside a container. */
pid_t bp_process_inner_pid(pid_t pid);

/* The text of the process's memory map, for g_free(). NULL with errno set on failure: ESRCH if the
 * process has ended, whether or not its parent has collected it. */
char *bp_process_maps(pid_t pid);

/* Arrays of pid_t. */
GArray *bp_process_threads(pid_t pid);
GArray *bp_process_descendants(pid_t pid); /* children, their children, and so on */
