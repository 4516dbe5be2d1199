/* preload/process/start.h: starts recording once a process turns out to have Blocks in it, and
 * again in each forked child that uses them. Until then the profiler does next to nothing. */
#pragma once
#include <stdbool.h>

/* Loads our libraries and takes our place in the process. Not exclusively; once libc is ready. */
void bp_process_activate(void);
bool bp_process_is_active(void);

/* False in a process that has recorded nothing, and in a vfork child. */
bool bp_process_is_recording(void);
bool bp_process_may_patch(void);
