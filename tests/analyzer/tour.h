/* tests/analyzer/tour.h: builds, records and reads programs/tour.c, which has every kind of bug. */
#pragma once
#include "tests/support/support.h"

#define TOUR_SOURCE "tests/analyzer/programs/tour.c"
#define TOUR_FIXTURE SOURCE_ROOT "/tests/analyzer/fixtures/version-1.json"
#define STATE_FIXTURE SOURCE_ROOT "/tests/analyzer/fixtures/version-1.state"
#define ALL_STOPS                                                                                  \
    "churn", "large", "leak", "cycle", "reachable", "escape", "late", "stack-release", "dangling"

/* Builds ./tour. NULL gives the usual flags. */
void tour_build(const char *flags);

/* `blockprof run` on ./tour with these stops; gives "tour.json". */
#define TOUR_RUN(...)                                                                              \
    (RUN_OK(PATH_BLOCKPROF, "run", "-o", "tour.json", "./tour", __VA_ARGS__), "tour.json")
/* The same with a bare LD_PRELOAD; gives the path of the one profile. */
#define TOUR_PRELOAD(...) preload_one(LIST("./tour", __VA_ARGS__))
const char *preload_one(const char *const *argv);

enum { POLL_US = 10000, POLLS = 3000 };

/* Gives its text, once it is there. */
const char *await_file(const char *name);

/* Starts a command that ends in the "wait" stop, and gives the tour's pid once it waits. */
pid_t tour_start_waiting(const char *const *argv, const char *const *env, struct running *running);

/* Saves what the filter makes of the profile as "edited.json", and gives that path. */
const char *with_jq(const char *filter, const char *profile);

#define REPORT_TEXT(...) (RUN_OK(PATH_BLOCKPROF, "report", __VA_ARGS__).out)
#define REPORT_JSON(...) parse_json(REPORT_TEXT("--format", "json", __VA_ARGS__))

/* The line that ends in "// @MARKER". */
int marked_line(const char *source, const char *marker);
#define expect_tour_line(json, path, marker)                                                       \
    cr_expect_eq(integer_at(json, path ".line"), marked_line(TOUR_SOURCE, marker),                 \
                 "%s is at line %d, not at @%s", path, (int)integer_at(json, path ".line"),        \
                 marker)

/* Fails the test unless there is exactly one. */
json_t *only_finding(const json_t *report, const char *kind);

/* Status 2, no output, and one line on stderr that has `cause` in it. */
void expect_refusal(struct outcome outcome, const char *cause);
