/* analyzer/profile/limits.h: how large a profile may be. docs/profile-format.md states these. */
#pragma once
#include <stdint.h>

enum {
    BP_MAX_FILE_MIB = 512,
    BP_MAX_STATE_MIB = 2048,
    BP_MAX_PARSE_MIB = 4096,
    BP_MAX_PLACES_PER_FRAME = 128,
    BP_MAX_TEXT_BYTES = 1 << 20,
    /* Past these, things are cut short rather than refused: */
    BP_MAX_NAME_BYTES = 4096,
    BP_MAX_PLACES_PER_STACK = 8192,
};

/* Leaves room to add and subtract any sums without overflow. */
#define BP_MAX_SUM_OF_COUNTS (INT64_MAX / 4)
