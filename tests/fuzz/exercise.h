/* tests/fuzz/exercise.h: takes any bytes as a profile through everything that `report` does.
 * Shared by the fuzzers and the property tests. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* Returns whether the profile was accepted. Aborts if a refusal names no cause, a report is not
 * clean text or valid JSON, or the profile reads differently once it is saved. */
bool exercise_profile(const void *bytes, size_t size);
