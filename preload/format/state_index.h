/* preload/format/state_index.h: finds and numbers the records of a state file, where they lie.
 * Trust: none. Once it is built, every record is whole, but what one holds is not yet checked. */
#pragma once
#include "preload/format/state_layout.h"

#include <stddef.h>

/* The state, in pieces of 2^`piece_bits` bytes that are 16-byte aligned. */
struct bp_state_bytes {
    char *const *pieces;
    unsigned piece_bits;
    size_t size;
    bool in_memory; /* it is the process's own, and so has even what did not fit in the file */
    void (*passed)(size_t piece); /* if not NULL, is told when a walk leaves a piece behind */
};

struct bp_state_index {
    struct bp_state_bytes bytes;
    struct bp_state_header header;                              /* a copy, which holds still */
    bp_ref first[BP_RECORD_TYPE_END], last[BP_RECORD_TYPE_END]; /* of each type, or 0 */
    struct bp_state_page *pages;
    bp_ref *newest_tallies, *older_tallies; /* by the numbers of sites, and of tallies */
};

/* About an eighth of `state_size` is touched. */
size_t bp_state_index_room(size_t state_size);

/* `index` and `room` are zeroed. Returns NULL, or a sentence on what is wrong. */
const char *bp_state_index_build(struct bp_state_index *index, struct bp_state_bytes bytes,
                                 void *room);

static inline size_t bp_state_offset(const struct bp_state_index *index, bp_ref ref)
{
    return (size_t)(bp_ref)(ref - index->header.base) * BP_UNIT;
}

/* `ref` is that of a record. */
static inline const void *bp_state_record(const struct bp_state_index *index, bp_ref ref)
{
    size_t offset = bp_state_offset(index, ref), bits = index->bytes.piece_bits;
    return index->bytes.pieces[offset >> bits] + (offset & (((size_t)1 << bits) - 1));
}

/* The first record of that type after `ref`, or with 0 the first of all. Gives 0 at the end. It
 * leaves out stacks that have no number. */
bp_ref bp_state_next(const struct bp_state_index *index, bp_ref ref, enum bp_record_type type);

/* Of a site or a misuse. Empty in version 1. */
struct bp_hops_record bp_state_trail(const struct bp_record *record);

/* The place of a module, frame, stack, literal, site or tally among those of its type. It is
 * BP_NONE if `ref` is no such record, and for a stack that is only a stretch of a longer one. */
int32_t bp_state_number(const struct bp_state_index *index, bp_ref ref, enum bp_record_type type);
