/* preload/host/launch.h: how the process was started. Usable before libc's own start-up. */
#pragma once
#include "preload/common/hints.h"

/* As the kernel laid them out, whatever the program has done to `environ` since. */
char **bp_launch_arguments(void);
char **bp_launch_environment(void);
uintptr_t bp_launch_stack(void);

/* Fills in bp_settings, once. Call exclusively. */
void bp_launch_read_settings(void);
