/* tests/differential/dice.h: seeded choices.
 * Never roll twice in one expression: compilers order arguments differently, and a seed must mean
 * the same program whichever of them built the generator. */
#pragma once
#include <glib.h>
#include <stdbool.h>

/* From `least` to `most`, both included. */
static inline int roll(GRand *dice, int least, int most)
{
    return g_rand_int_range(dice, least, most + 1);
}

static inline bool one_in(GRand *dice, int odds)
{
    return roll(dice, 1, odds) == 1;
}

/* One of a list that ends in NULL. */
static inline const char *one_of(GRand *dice, const char *const *choices)
{
    return choices[roll(dice, 0, (int)g_strv_length((char **)choices) - 1)];
}
