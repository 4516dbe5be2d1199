/* analyzer/analysis/blame/statement.h: what a line of source says about a reference.
 * It reads one line and does not parse C, so its answers are clues and no more. */
#pragma once
#include <stdbool.h>

enum { BP_VARIABLE_SIZE = 64 }; /* longer ones are cut */

struct bp_statement { /* all zero says nothing */
    /* Where the copy is put, or what is released, without subscripts: "job->done". May be empty. */
    char variable[BP_VARIABLE_SIZE];
    bool returns; /* the copy */
};

struct bp_statement bp_read_copy(const char *line);
struct bp_statement bp_read_release(const char *line);
