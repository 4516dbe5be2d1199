/* preload/stacks/other_threads.h: meets the threads whose start we did not see: those older than
 * the first Blocks module, and those made by libc or by a plugin that binds to it directly.
 * Call exclusively. */
#pragma once

void bp_threads_meet_self(void);
void bp_threads_meet_all(void);
