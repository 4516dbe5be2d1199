/* analyzer/diff/pairing.h: pairs the items of two lists by their keys, in as many passes as wanted.
 * A pass leaves earlier pairs alone, and takes items with equal keys in order of position. */
#pragma once
#include <stddef.h>
#include <stdint.h>

struct bp_pairing_side {
    const void *owner;
    size_t count;
    int32_t *partners; /* each item's index on the other side, or -1; free with g_free() */
};

struct bp_pairing_key {
    char *text; /* the pass frees it; NULL keeps the item out of the pass */
    uint64_t position;
};

typedef struct bp_pairing_key bp_key_maker(const void *owner, size_t item, unsigned pass);

/* With no item paired yet. */
struct bp_pairing_side bp_pairing_side(const void *owner, size_t count);

void bp_pair_up(struct bp_pairing_side *old, struct bp_pairing_side *new, bp_key_maker *make_key,
                unsigned pass);
