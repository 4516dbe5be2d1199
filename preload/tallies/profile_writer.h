/* preload/tallies/profile_writer.h: describes the process in its state, and saves that as JSON.
 * Call exclusively. */
#pragma once
#include <stdbool.h>

void bp_profile_describe_process(void);

/* Puts the profile in place atomically and removes the state file. On failure it says why and
 * keeps the state file, which holds the same data. Returns whether that file was removed. */
bool bp_profile_save_as_json(void);
