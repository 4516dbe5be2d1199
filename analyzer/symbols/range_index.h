/* analyzer/symbols/range_index.h: finds the innermost of many nested address ranges. */
#pragma once
#include <stddef.h>
#include <stdint.h>

struct bp_indexed_range {
    uint64_t start, end;
    int32_t value;
    int32_t outer; /* the nearest earlier range that was still open at `start` */
};

struct bp_range_index { /* all zero is empty; free `ranges` with g_free() */
    struct bp_indexed_range *ranges;
    size_t count;
};

/* Of equal ranges, the one added last is the innermost. */
void bp_range_index_add(struct bp_range_index *index, uint64_t start, uint64_t end, size_t value);

/* Call it between the last addition and the first search. */
void bp_range_index_seal(struct bp_range_index *index);

/* Returns the range's value, or -1. */
int32_t bp_range_index_find(const struct bp_range_index *index, uint64_t address);
