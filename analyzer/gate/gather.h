/* analyzer/gate/gather.h: collects the gate's evidence, from saved profiles, a new run or a scan.
 * Failure: what cannot be had becomes a gap, and findings in the rest still count. Only a scan that
 *          fails sets the error, and gives no profile. */
#pragma once
#include "analyzer/gate/gaps.h"
#include "analyzer/launch/launch.h"
#include "analyzer/symbols/symbolize.h"

struct bp_gather_options {
    bool is_scan;       /* the operand is a process or a core file */
    bool only_findings; /* nothing else is shown, saved or matched, so nothing else needs symbols */
    struct bp_launch_options launch;
    struct bp_symbol_options symbols;
};

struct bp_gathered {
    struct bp_profile *profile; /* symbolized; it may have no process */
    struct bp_gaps gaps;
    char *command_failure;   /* printable; NULL unless a command ran and failed */
    struct bp_launch launch; /* until bp_gathered_finish */
};

/* Runs the command if there is one, and otherwise reads the operands. */
struct bp_gathered bp_gather(const struct bp_arguments *arguments,
                             const struct bp_gather_options *options,
                             const struct bp_policy *policy, struct bp_error *err);

/* Removes what a command recorded, unless `unsaved` has the error that it would be lost to. */
void bp_gathered_finish(struct bp_gathered *gathered, struct bp_error *unsaved);
void bp_gathered_clear(struct bp_gathered *gathered);
