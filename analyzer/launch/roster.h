/* analyzer/launch/roster.h: counts the runs of a process tree, so that one which used Blocks and
 * left no profile is not hidden by another that did. The processes report through a pipe. */
#pragma once
#include "analyzer/base/error.h"
#include "analyzer/profile/profile.h"

struct bp_roster {
    char *path;
    int pipe;
    GHashTable *launches; /* that have not been settled, by pid and program name */
    GArray *users;        /* of Blocks */
};

bool bp_roster_open(struct bp_roster *roster, const char *folder, struct bp_error *err);
void bp_roster_close(struct bp_roster *roster); /* all zero is closed */

void bp_roster_note_launch(struct bp_roster *roster, int pid, const char *program);

/* Takes what is in the pipe, without waiting. Processes wait when it is full. */
void bp_roster_read(struct bp_roster *roster);

/* Adds a process for each run that the profile lacks, with a caveat that says why. */
void bp_roster_add_missing(const struct bp_roster *roster, struct bp_profile *profile);
