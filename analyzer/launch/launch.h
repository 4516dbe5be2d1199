/* analyzer/launch/launch.h: runs a command under the preload and collects its process tree.
 * The command keeps our descriptors, signal dispositions and process group. Signals that are sent
 * to us are passed on to it. Profiles go to a new private folder, so stale ones never count. */
#pragma once
#include "analyzer/base/options.h"
#include "analyzer/launch/roster.h"

enum { BP_EXIT_CANNOT_EXECUTE = 126, BP_EXIT_NOT_FOUND = 127 };

struct bp_launch_options { /* all zero leaves the BLOCKPROF_* settings as they are */
    bool no_children, no_guards, record_arguments;
    const char *runtime; /* one of bp_runtime_names */
};

extern const char *const bp_runtime_names[];

/* clang-format off */
#define BP_LAUNCH_OPTIONS(options)                                                         \
    {"no-children", 0, NULL, "profile the command only, not what it starts",               \
     .flag = &(options)->no_children},                                                     \
    {"no-guards", 0, NULL, "patch no code: invocations are neither counted nor checked",   \
     .flag = &(options)->no_guards},                                                       \
    {"record-arguments", 0, NULL, "save each command line, with any password in it",       \
     .flag = &(options)->record_arguments},                                                \
    {"runtime", 0, NULL, "use our Blocks runtime, or forward to the program's own",        \
     .text = &(options)->runtime, .choices = bp_runtime_names}
/* clang-format on */

struct bp_launch {
    char *folder;    /* of the raw profiles */
    char *program;   /* the command's file, as found on PATH */
    int pid;         /* the command's */
    int wait_status; /* as from waitpid(); if it never ran, an exit with 2, 126 or 127 */
    struct bp_roster roster;
    bool interrupted; /* we were asked to stop while it ran */
};

/* Returns when the command itself has ended, whatever it left running. False if it never ran. */
bool bp_launch(char *const *command, const struct bp_launch_options *options,
               struct bp_launch *launch, struct bp_error *err);

/* Loads what was recorded, not yet symbolized. Each run that used Blocks has a process in it, even
 * one that left no profile. */
struct bp_profile *bp_launch_collect(struct bp_launch *launch, struct bp_error *err);

/* For a launch that recorded no process: sets the likeliest cause (the program is static or setuid,
 * or nothing used Blocks) and its mend. */
void bp_launch_explain_silence(const struct bp_launch *launch, struct bp_error *err);

/* Call one of these last, whether or not the launch worked. The first removes the raw profiles.
 * The second is for when they could not be read or saved: it keeps them, and says where in the
 * error's mend. */
void bp_launch_finish(struct bp_launch *launch);
void bp_launch_keep(struct bp_launch *launch, struct bp_error *err);
