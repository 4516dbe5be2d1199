/* tests/cases/case_list.h: the programs of one folder, each with each compiler setting, as the
 * parameters of a Criterion test. $CASES keeps only the programs whose path contains it.
 * The settings are clang's; a Swift or Objective-C program has two of its own. */
#pragma once
#include <criterion/parameterized.h>
#include <limits.h>

/* Criterion copies this into the test's process, so it holds no pointers. */
struct case_build {
    char path[PATH_MAX];
    char flags[64];
};

struct criterion_test_params case_list(const char *folder, const char *const *settings);
