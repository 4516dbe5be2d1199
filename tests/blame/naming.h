/* tests/blame/naming.h: the names in a generated program. */
#pragma once
#include <glib.h>

enum naming_style {
    NAMES_SNAKE,      /* alarm_add and alarm_remove */
    NAMES_CAMEL,      /* addAlarm and removeAlarm */
    NAMES_UNHELPFUL,  /* helper and do_it */
    NAMES_MISLEADING, /* any verb with any subject, and few names for all variables */
    NAMING_STYLE_COUNT
};

struct naming {
    GRand *random;
    enum naming_style style;
    GHashTable *unique; /* the program's names that must not repeat */
};

/* The names of one owner. */
struct names {
    struct naming *naming;
    const char *subject;
    int verbs;
    GHashTable *by_placeholder, *used;
};

/* All of these last as long as the test. */
struct naming naming_new(GRand *random);
struct names names_new(struct naming *naming);
/* For a placeholder without its dollar sign, such as "field2". */
const char *names_get(struct names *names, const char *placeholder);

/* One of the words, which are separated by spaces. */
const char *pick_word(GRand *random, const char *words);
