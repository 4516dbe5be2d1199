/* preload/process/exits.h: catches each way in which a program exits. */
#pragma once

/* Call as early as possible, so that our exit handlers run after all others. */
void bp_exits_expect(void);

/* Go's runtime makes the exit system call itself. Call exclusively. */
void bp_exits_expect_raw(void);

/* Finishes the profile, and returns the status to exit with. */
int bp_finish_exit(int status);
