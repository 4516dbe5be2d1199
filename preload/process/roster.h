/* preload/process/roster.h: lists the programs that a process tree runs, in the file named by
 * BLOCKPROF_PROGRAMS. `blockprof check` then looks for those that no preload can see into.
 * Safe in a vfork child and in a signal handler; leaves errno alone. */
#pragma once

/* Appends the path, made absolute unless it is a bare name, and a zero byte. */
void bp_roster_add(const char *program);
void bp_roster_add_self(void);
