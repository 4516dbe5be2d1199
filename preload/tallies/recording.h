/* preload/tallies/recording.h: opens this process's state at its first need, and again in each
 * forked child that uses Blocks. */
#pragma once
#include <stdbool.h>

bool bp_process_may_record(void);

/* Call exclusively. */
void bp_process_ensure_recording(void);

/* False in a process that has recorded nothing, and in a vfork child. */
bool bp_process_is_recording(void);
