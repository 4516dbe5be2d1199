/* runtime/pool/regions.h: supplies empty spans, and gives their memory back to the system.
 * Spans are mapped a region at a time. A few empty ones stay resident, so that a small swing in use
 * makes no system call. Threads: the caller holds the pool's lock. */
#pragma once

#include "runtime/pool/span_map.h"

/* An empty span of that class, on no list, or NULL when memory has run out. */
struct pool_span *pool_acquire_span(size_t size_class);

/* For an empty span that is on no list. */
void pool_retire_span(struct pool_span *span);
