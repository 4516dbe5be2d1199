/* preload/tallies/output.h: the names of this process's files. Call exclusively, with files. */
#pragma once
#include "preload/common/hints.h"

/* Anchors a relative BLOCKPROF_OUTPUT at the current folder, which the program may leave. */
void bp_output_anchor(void);

/* Picks a name that no other profile has, and creates its state file. Returns the descriptor, or
 * -1 after telling the user why. */
int bp_output_claim(void);
void bp_output_give_up(int error);

/* NULL when this process has no files. */
const char *bp_output_profile_path(void);
const char *bp_output_state_path(void);
void bp_output_forget(void);

/* Creates a file that only this user can read, and never follows a link. */
int bp_output_create(const char *path);
const char *bp_program_name(void);
