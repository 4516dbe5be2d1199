/* tests/analyzer/views_support.h: what the suites for advice, HTML, diff, export and top share. */
#pragma once
#include "tests/analyzer/tour.h"

#define VIEW_PROGRAMS "tests/analyzer/programs/views/"

/* Builds VIEW_PROGRAMS/NAME.c as ./NAME. `flags` may be NULL. */
void build_view_program(const char *name, const char *flags);

/* Saves the profile of a command as `file`. */
#define PROFILE_AS(file, ...) RUN_OK((PATH_BLOCKPROF), "run", "-o", file, __VA_ARGS__)

/* What a verb prints; it must succeed. */
#define OUTPUT_OF(...) output_of(LIST((PATH_BLOCKPROF), __VA_ARGS__))
const char *output_of(const char *const *argv);

#define EXPECT_REFUSAL(cause, ...) expect_refusal(RUN((PATH_BLOCKPROF), __VA_ARGS__), cause)

#define expect_text(actual, expected)                                                              \
    do {                                                                                           \
        const char *text_ = (actual);                                                              \
        cr_expect(!strcmp(text_, expected), "got \"%s\", not \"%s\"", text_, expected);            \
    } while (0)
