/* preload/leaks/groups.h: records the lost objects, summed over all roots of one shape. */
#pragma once
#include "preload/leaks/ownership.h"

/* False without memory. */
bool bp_record_leaks(const struct bp_lost *lost, uint32_t verdict);
