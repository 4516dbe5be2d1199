/* preload/tallies/profile_writer.h: saves this process's state as JSON. Call exclusively. */
#pragma once
#include <stdbool.h>

/* Puts the profile in place atomically and removes the state file. On failure it says why and
 * keeps the state file, which holds the same data. Returns whether that file was removed. */
bool bp_profile_save_as_json(void);
