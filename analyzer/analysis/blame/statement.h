/* analyzer/analysis/blame/statement.h: what a line of source says about a reference.
 * It reads one line and does not parse C, so its answers are clues and no more. */
#pragma once
#include <stdbool.h>

enum { BP_NAME_SIZE = 64 }; /* longer names are cut */

struct bp_variable {
    char name[BP_NAME_SIZE]; /* "done" for `job->done[i]`; empty if there is none */
    bool is_field;           /* a member or an element, which other functions can name too */
};

struct bp_statement {           /* all zero says nothing */
    struct bp_variable operand; /* what is copied or released */
    struct bp_variable target;  /* where a copy is put */
    bool returns;               /* the reference goes to the caller */
    /* What the line calls, if that is not the runtime: a function that a tail call hid. */
    char callee[BP_NAME_SIZE];
};

/* `line` may be NULL. */
struct bp_statement bp_read_acquisition(const char *line);
struct bp_statement bp_read_release(const char *line);
