/* tests/blame/generator.h: writes programs in which several owners share a block, and one of them
 * makes a known mistake. Equal arguments give equal programs. */
#pragma once
#include "tests/blame/idiom.h"
#include "tests/support/program.h"

enum mistake { NO_MISTAKE, LEAK, OVER_RELEASE };

/* Positions are written as "main.c:12". */
struct guilty_line {
    const char *position;
    const char *helper; /* NULL, or the copy or release in a shared helper that the line calls */
};

struct generated {
    struct program program;
    struct guilty_line guilty[4]; /* to name any one of them is right */
    size_t guilty_count;
};

/* `folder` is made in the test's scratch folder. */
struct generated generate_program(const GArray *idioms, enum mistake mistake, unsigned seed,
                                  const char *folder);
