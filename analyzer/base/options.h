/* analyzer/base/options.h: one table of options yields a verb's parser and its --help. */
#pragma once
#include "analyzer/base/error.h"

#include <stdint.h>

struct bp_words { /* an array as in array.h; the words themselves belong to argv */
    const char **items;
    size_t count;
};

/* Set exactly one target. It keeps its value, the default, unless the option is given. */
struct bp_option {
    const char *name; /* without dashes; NULL ends the table */
    char letter;
    const char *argument; /* its name in the help; not needed for a flag or a choice */
    const char *help;
    bool *flag;
    const char **text;
    struct bp_words *list;      /* the option may repeat */
    int64_t *number;            /* 0 or more, with an optional k, M or G (powers of 1,000) */
    int64_t *bytes;             /* the same in powers of 1,024; B and iB may follow */
    int *choice;                /* the index of the word in `choices` */
    const char *const *choices; /* for `choice` or `text`; ends with NULL */
};

/* Words that are not options: */
enum bp_operands {
    BP_OPERANDS_PLAIN,           /* are operands, wherever they stand */
    BP_OPERANDS_COMMAND,         /* begin the command; "--" is optional */
    BP_OPERANDS_PLAIN_OR_COMMAND /* are operands up to "--", and the command after it */
};

struct bp_usage {
    const char *synopsis;    /* what follows "blockprof VERB"; one form a line */
    const char *description; /* whole lines */
    const char *examples;    /* whole lines */
    const struct bp_option *options;
    enum bp_operands operands;
};

struct bp_arguments { /* both lists point into argv */
    char **operands;
    size_t operand_count;
    char **command; /* ends with NULL; is NULL when there is none */
};

/* argv[0] is the verb. For --help, prints the help and exits with 0. */
bool bp_parse_options(const struct bp_usage *usage, int argc, char **argv,
                      struct bp_arguments *arguments, struct bp_error *err);

/* Fails if no profile is named. */
bool bp_require_operands(const char *verb, const struct bp_arguments *arguments,
                         struct bp_error *err);

/* Sets the cause, with a pointer to the verb's help as the mend. Returns BP_EXIT_ERROR. */
int bp_usage_error(const char *verb, const char *cause, struct bp_error *err);
