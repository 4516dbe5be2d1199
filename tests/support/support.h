/* tests/support/support.h: everything a Criterion suite needs to try the product as a user would.
 * Memory:  whatever these helpers return lives until the test ends; callers free nothing.
 * Failure: a helper that cannot do its job fails the test, and says why. */
#pragma once
#include "tests/support/command.h"
#include "tests/support/comparison.h"
#include "tests/support/paths.h"
#include "tests/support/profiling.h"
#include "tests/support/program.h"
#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <string.h>

#define expect_contains(text, part)                                                                \
    cr_expect(strstr(text, part), "\"%s\" is missing from:\n%s", part, text)
#define expect_lacks(text, part) cr_expect(!strstr(text, part), "\"%s\" is in:\n%s", part, text)
