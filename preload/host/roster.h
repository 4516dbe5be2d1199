/* preload/host/roster.h: tells the launcher, if there is one, of each run of a program.
 * Safe in a vfork child and in a signal handler; leaves errno alone. */
#pragma once
#include "preload/format/profile_format.h"
#include "preload/format/roster_format.h"
#include <sys/types.h>

/* A `pid` of 0 is this process. */
void bp_roster_tell(enum bp_roster_news news, pid_t pid, const char *program);
void bp_roster_tell_arrival(void);
void bp_roster_tell_use(enum bp_caveat if_unrecorded);
