/* tests/analyzer/check_support.h: what the suites for `blockprof check` share. */
#pragma once
#include "tests/analyzer/tour.h"

#define SUBJECT_SOURCE "tests/analyzer/programs/gate_subject.c"

/* Runs `blockprof check` with these arguments, expects the status, and gives all that it printed.
 */
#define CHECK(status, ...)                                                                         \
    check_gives(status, __LINE__, LIST((PATH_BLOCKPROF), "check", __VA_ARGS__))
const char *check_gives(int status, int line, const char *const *argv);

/* Builds programs/gate_subject.c as ./subject. */
void build_subject(void);

/* Runs ./subject with a bare LD_PRELOAD, and gives the path of its one profile. */
#define RECORD(...) preload_one(LIST("./subject", __VA_ARGS__))

/* `text` with `part`, which must be there, replaced. */
const char *with_replaced(const char *text, const char *part, const char *replacement);
