/* tests/differential/recipe.h: how a generated program is built and linked. */
#pragma once
#include "tests/differential/dice.h"

enum layout {
    ONE_EXECUTABLE,
    FOREIGN_PART_IN_LIBRARY,
    BOTH_PARTS_IN_LIBRARY,
    PLUGIN,
    DEEP_BOUND_PLUGIN,
    LAYOUTS,
};

enum linked_runtime { DEBIAN_SHARED, SWIFT_SHARED, DEBIAN_LINKED_IN, OURS_LINKED_IN, RUNTIMES };

/* These two counts share no factor, so this many seeds in a row try every pair. */
enum { SEEDS_FOR_EVERY_PAIR = LAYOUTS * RUNTIMES };

struct recipe {
    enum layout layout;
    enum linked_runtime runtime;
    bool is_cpp, is_pie, foreign_by_gcc;
    const char *blocks_flags, *foreign_flags, *common_flags, *library_flags;
};

struct sources {
    const char *header, *blocks, *foreign; /* the parts include the header as "generated.h" */
};

struct recipe recipe_choose(unsigned seed, GRand *dice);
const char *recipe_describe(const struct recipe *recipe);
/* Builds in the scratch folder, and returns the executable's path. */
const char *recipe_build(const struct recipe *recipe, struct sources sources);

static inline bool recipe_is_plugin(const struct recipe *recipe)
{
    return recipe->layout == PLUGIN || recipe->layout == DEEP_BOUND_PLUGIN;
}
