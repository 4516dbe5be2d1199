/* runtime/pool/spans.h: cuts spans into slots, and notices when a span has emptied.
 * Threads: any; these calls take the pool's lock. */
#pragma once

#include "runtime/pool/span_map.h"

/* Lists up to `wanted` slots in `*slots` and returns their number. Returns zero when memory has run
 * out, or when the caller has interrupted its own thread inside the pool. */
size_t pool_spans_take(size_t size_class, size_t wanted, struct pool_link **slots);

/* Takes back a list of slots. Returns how often the list passed from one span to another. */
size_t pool_spans_give(struct pool_link *slots);
