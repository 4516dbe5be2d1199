/* preload/format/state_index.h: a checked view of a state file, with its records numbered
 * and its tallies summed. Once it is built, every reference in it is sound. */
#pragma once
#include "preload/format/profile_format.h"
#include "preload/format/state_layout.h"
#include <stdbool.h>
#include <stddef.h>

struct bp_site_row {
    int64_t column[BP_SITE_COLUMN_COUNT];
};

struct bp_state_index {
    const struct bp_state_header *header;
    size_t size;
    struct bp_unit_note *notes; /* one for each unit */
    struct bp_site_row *rows;   /* one for each site */
    uint32_t counts[BP_RECORD_TYPE_END];
};

/* Returns NULL, or what is wrong with the file. Call bp_state_index_free either way. */
const char *bp_state_index_build(struct bp_state_index *index, const void *bytes, size_t size);
void bp_state_index_free(struct bp_state_index *index);

/* Pass NULL for the first record. Returns NULL after the last. */
const struct bp_record *bp_state_next(const struct bp_state_index *index,
                                      const struct bp_record *record);
const void *bp_state_record(const struct bp_state_index *index, bp_ref ref);
bp_ref bp_state_ref(const struct bp_state_index *index, const void *record);

/* The record's index in its table of the profile. BP_NONE for no record, and for a stack that is
 * only a stretch of a longer one. */
int64_t bp_state_number(const struct bp_state_index *index, bp_ref ref);

/* A count as the format allows it, whatever a damaged file holds. */
static inline int64_t bp_clamp_count(uint64_t count)
{
    return count > INT64_MAX ? INT64_MAX : (int64_t)count;
}
