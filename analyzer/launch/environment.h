/* analyzer/launch/environment.h: the environment in which a command is profiled. */
#pragma once
#include "analyzer/launch/launch.h"

/* Ours, with the preload and its settings. Free it with g_strfreev(). */
char **bp_profiling_environment(const struct bp_launch *launch,
                                const struct bp_launch_options *options, struct bp_error *err);
