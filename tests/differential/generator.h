/* tests/differential/generator.h: makes a correct program from a seed.
 * It prints all that it computes, and each construction and destruction, copies at least one block
 * to the heap, and exits with a status below STATUS_LIMIT. */
#pragma once
#include "tests/differential/recipe.h"

enum { STATUS_LIMIT = 100 };

struct generated {
    struct recipe recipe;
    struct sources sources;
};

struct generated generate(unsigned seed);
