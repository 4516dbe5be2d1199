/* analyzer/verbs/verbs.h: what `blockprof VERB` runs; main.c has the table.
 * argv[0] is the verb. The result is the exit status, and main() prints `err` if it has a cause. */
#pragma once
#include "analyzer/base/error.h"

typedef int bp_verb(int argc, char **argv, struct bp_error *err);

/* A result of this plus N asks main() to end by signal N, as the profiled command did. */
enum { BP_EXIT_BY_SIGNAL = 256 };

bp_verb bp_verb_run;
bp_verb bp_verb_report;
bp_verb bp_verb_check;
bp_verb bp_verb_leaks;
bp_verb bp_verb_diff;
bp_verb bp_verb_export;
bp_verb bp_verb_top;
bp_verb bp_verb_snapshot;
bp_verb bp_verb_symbolize;
bp_verb bp_verb_preload_path;
