/* analyzer/gate/roster.h: finds the programs of a run that use Blocks and could not be profiled.
 * They leave no profile, so the preload lists every program that it sees started. */
#pragma once
#include "analyzer/gate/gaps.h"

/* Makes an empty list, and names it in our environment for the command to inherit. */
char *bp_roster_open(struct bp_error *err);

/* Checks `command` and each listed program against the profile. `roster` may be NULL. */
void bp_find_unseen_programs(const char *roster, const char *command,
                             const struct bp_profile *profile, const struct bp_policy *policy,
                             struct bp_gaps *gaps);

/* Removes the list and frees its path. */
void bp_roster_close(char *roster);
