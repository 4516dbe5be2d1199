/* tests/support/profiling.h: runs a program under the preload and reads the analyzer's report. */
#pragma once
#include "tests/support/command.h"

#include <jansson.h>

struct profiled {
    struct outcome outcome;
    const char *profiles; /* a new folder with whatever the preload wrote */
};

/* Runs with a bare LD_PRELOAD. `command.env` is applied last, so it can override. */
struct profiled run_preloaded(struct command command);
/* `blockprof report --format json` on a file or folder. */
json_t *report_json(const char *profiles);

json_t *parse_json(const char *text);
/* Follows a path such as "totals.copies" or "findings.0.kind"; fails the test if it is absent. */
json_t *json_at(const json_t *root, const char *path);
json_int_t integer_at(const json_t *root, const char *path);
const char *string_at(const json_t *root, const char *path);
/* The sum of `count` over a report's findings of one kind. */
json_int_t count_findings(const json_t *report, const char *kind);
/* " KIND=COUNT" for each of a report's findings, or " nothing". */
const char *list_findings(const json_t *report);
