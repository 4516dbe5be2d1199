/* preload/process/start.h: wakes the profiler once a process turns out to have Blocks in it. Until
 * then the profiler does next to nothing. */
#pragma once
#include <stdbool.h>

/* Loads our libraries and takes our place in the process. Not exclusively; once libc is ready. */
void bp_process_activate(void);
bool bp_process_is_active(void);

bool bp_process_may_patch(void);
