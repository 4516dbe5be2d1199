/* tests/blame/idiom.h: the ways of owning a block that programs are made from.
 * README.md describes their file. */
#pragma once
#include <glib.h>

enum section { CODE, TAKE, USE, END, FINALLY, PEEK, SECTION_COUNT };

enum line_kind { PLAIN, KEEP, TAKES, DROP, CLEAR, ENDS, EXTRA, LINE_KIND_COUNT };

struct idiom_line {
    enum section section;
    enum line_kind kind;
    int indent;
    const char *references; /* one digit for each; empty in a plain line */
    const char *text;
};

struct idiom {
    const char *name;
    GArray *lines;
    unsigned sections; /* bit N is enum section N */
};

/* The struct idioms of idioms/NAME.txt, which last as long as the test. */
const GArray *idioms_read(const char *name);
