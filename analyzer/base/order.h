/* analyzer/base/order.h: sorts by small whole numbers, such as indexes, without comparing them. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/* The indexes of `keys`, from that of the lowest key up. Equal keys keep their order. Time and
 * memory grow with the count, and with the distance between the lowest key and the highest.
 * Free it with g_free(). */
int32_t *bp_order_by_key(const int32_t *keys, size_t count);

/* Puts the items in that order. `keys` has one for each. */
void bp_sort_by_key(void *items, size_t count, size_t item_size, const int32_t *keys);
