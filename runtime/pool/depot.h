/* runtime/pool/depot.h: passes whole batches of free slots from one cache to another, without a
 * lock and without touching the slots.
 * A slot that waits here keeps its span resident. So a depot that overflows, which means that a
 * burst is ending, empties itself and stays closed until demand matches supply again. */
#pragma once

#include "runtime/pool/span_map.h"

/* The number of slots in a batch. */
size_t pool_batch_length(size_t size_class);

/* `cursor` is the caller's own hint of where to look; any value is valid. */
struct pool_link *pool_depot_take(size_t size_class, uint16_t *cursor);

/* Returns false if the batch is refused, and should go back to its spans. */
bool pool_depot_give(size_t size_class, uint16_t *cursor, struct pool_link *batch);
