/* preload/format/state_reader.h: the tallies in a state file, as the entries of a profile.
 * The profiled process writes these as JSON at its end; the analyzer merges them into its tables.
 * Trust:   none. A damaged file gives an error, or a fault in the source.
 * Threads: counts may change meanwhile, but no record may be added. */
#pragma once
#include "preload/format/schema.h"
#include "preload/format/state_index.h"

bool bp_is_state(const void *bytes, size_t size);

/* All the memory that reading a state of this size needs. */
size_t bp_state_source_room(size_t state_size);

/* `room` is zeroed, and holds the source. Returns NULL with a constant sentence in `*cause`. */
struct bp_entry_source *bp_state_source(struct bp_state_bytes bytes, void *room,
                                        const char **cause);
