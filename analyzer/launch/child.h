/* analyzer/launch/child.h: starts the command, passes signals on to it, and waits for its end.
 * The signals that ask us to stop stay blocked afterwards, so that a second Ctrl-C cannot lose the
 * profile, until bp_child_release_signals(). */
#pragma once
#include "analyzer/launch/launch.h"

/* Sets `pid`, `wait_status` and `interrupted`. Returns 0, or the errno of a failure to start. */
int bp_child_run(struct bp_launch *launch, char *const *argv, char *const *environment);

/* Forgets the signals that came since the command ended, and unblocks them. */
void bp_child_release_signals(void);
