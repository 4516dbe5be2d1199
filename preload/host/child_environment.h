/* preload/host/child_environment.h: follows a child whose environment has lost the preload.
 * What is put back is hidden again as the child starts, so it sees the environment that it was
 * given. This is done only under a launcher, and only where the child can load the preload. Safe in
 * a vfork child and in a signal handler; leaves errno alone. */
#pragma once

/* Call at the start. It may be called again, in case libc was not ready. */
void bp_environment_inherit(void);

/* Returns what `start` does, given the environment for `program`. */
int bp_with_child_environment(const char *program, char *const *given,
                              int (*start)(char *const *environment, void *), void *argument);
