/* analyzer/gate/suppressions.h: reads files of `kind:pattern` lines, as LeakSanitizer's are. */
#pragma once
#include "analyzer/gate/policy.h"

enum { BP_MAX_SUPPRESSIONS = 10000 };

struct bp_suppression {
    enum bp_finding_kind kind;
    char *pattern;    /* printable, like the names that it is matched with */
    const char *file; /* borrowed */
    size_t line;
    bool used;
};

struct bp_suppressions { /* all zero is empty */
    struct bp_suppression *items;
    size_t count;
};

/* Both add to `suppressions`. A bad line is named by file and number. */
bool bp_suppressions_read(struct bp_suppressions *suppressions, const char *path,
                          struct bp_error *err);
bool bp_suppressions_parse(struct bp_suppressions *suppressions, const char *path, const char *text,
                           struct bp_error *err);

void bp_suppressions_clear(struct bp_suppressions *suppressions);
