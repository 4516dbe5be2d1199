/* tests/analyzer/queues_support.h: what the suites that run programs/views/queues.c share. */
#pragma once
#include "tests/analyzer/views_support.h"

#define QUEUES_SOURCE VIEW_PROGRAMS "queues.c"

/* Builds it, saves "profile.json", and gives what it printed. */
#define PROFILE_QUEUES(flags, ...)                                                                 \
    (build_view_program("queues", flags), PROFILE_AS("profile.json", "./queues", __VA_ARGS__).out)

/* "queues.c:41" */
const char *queues_position(const char *marker);

/* The item of a report's list that is located at the marked line. Fails the test without one. */
json_t *item_at(const json_t *report, const char *list, const char *marker);
