/* tests/preload/recording.h: runs this folder's programs, and reads the preload's own JSON. */
#pragma once
#include "preload/format/profile_format.h"
#include "tests/support/support.h"

/* Of a site, in the order that docs/profile-format.md gives. */
enum bp_site_column {
    BP_COLUMN_KIND,
    BP_COLUMN_STACK,
    BP_COLUMN_LITERAL,
    BP_COLUMN_PARENT,
    BP_COLUMN_COUNT,
    BP_COLUMN_SIZE,
    BP_COLUMN_FREED,
    BP_COLUMN_PEAK,
    BP_COLUMN_LAST_RELEASE,
    BP_COLUMN_INVOCATIONS,
    BP_COLUMN_FREED_AT_ONCE,
    BP_COLUMN_AT_PEAK,
    BP_COLUMN_FREED_UNINVOKED,
    BP_COLUMN_FREED_ELSEWHERE,
    BP_COLUMN_REACHABLE,
    BP_COLUMN_RISES,
    BP_COLUMN_PEAK_US,
};

struct recording {
    struct outcome outcome;
    json_t *profile, *process;
};

const char *build(const char *name, const char *flags);

/* Fails the test unless exactly one profile was written. */
struct recording record(struct command command);
#define RECORD(...) record((struct command){.argv = LIST(__VA_ARGS__)})

json_int_t column_of(const json_t *site, enum bp_site_column column);
json_int_t column_sum(const json_t *process, enum bp_site_kind kind, enum bp_site_column column);
size_t count_files(const char *folder);
bool has_caveat(const json_t *process, const char *caveat);
