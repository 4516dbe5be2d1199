/* tests/cases/case_header.h: what a program's opening comments say of it; see README.md. */
#pragma once
#include <stdbool.h>

struct case_header {
    const char *text;                       /* the whole source */
    const char *expect;                     /* "clean", or words of the form KIND or KIND=COUNT */
    const char *flags;                      /* more compiler flags; never NULL */
    long copies;                            /* -1 when it is not fixed */
    const char *const *says, *const *never; /* regular expressions; each list ends in NULL */
    bool needs_dispatch;
    bool has_plugin;
    bool is_unharmed;
    bool allows_warnings;
    bool needs_types;
    bool runs_on_our_runtime;
};

struct case_header case_header_read(const char *path);
/* Whether lost memory is all that is wrong with the program, so that its behaviour is defined. */
bool case_only_leaks(const struct case_header *header);
/* Whether that line, counted from 1, carries the mark `// here`. */
bool case_marks_line(const struct case_header *header, long line);
