/* preload/process/finish.h: completes the profile, however the process ends.
 * Each call does nothing unless this process is recording, and only the first ending counts. */
#pragma once
#include "preload/format/profile_format.h"
#include <stdbool.h>
#include <ucontext.h>

/* Returns whether this call was the one that finished the profile. */
bool bp_finish(enum bp_ending ending, int status);

/* For a signal that asks the process to end, and is about to end it. */
void bp_finish_stopped(int signal, const ucontext_t *context);

/* After an exec that failed. */
void bp_finish_undo(void);
