/* tests/support/comparison.h: whether a program did the same in two runs. */
#pragma once
#include "tests/support/command.h"

/* Runs with our runtime preloaded in place of the program's own, and no profiler. */
struct outcome run_on_our_runtime(struct command command);
/* Expects the same status and the same stdout, and names the first line that differs. `label`
 * starts each message, and `where` says what was special about the other run. */
void expect_same_behaviour(const char *label, const char *where, struct outcome plain,
                           struct outcome other);
