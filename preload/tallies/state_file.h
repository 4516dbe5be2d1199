/* preload/tallies/state_file.h: the records of this process, in a shared mapping of its state file.
 * Threads: add records exclusively. Records never move.
 * Host:    holds no descriptor, and reserves disk space before it maps it. Old records count
 *          as its resident memory only if they have been used again.
 * Failure: what does not fit in the file stays in memory, and what does not fit there is counted
 *          in `dropped`. */
#pragma once
#include "preload/common/hints.h"
#include "preload/format/profile_format.h"
#include "preload/format/state_layout.h"

extern BP_HIDDEN struct bp_state_header *bp_header; /* never NULL */
extern BP_HIDDEN char *bp_chunks[BP_MOST_CHUNKS];

BP_INLINE void *bp_record_at(bp_ref ref)
{
    return bp_chunks[ref / BP_CHUNK_UNITS] + (size_t)(ref % BP_CHUNK_UNITS) * BP_UNIT;
}

extern BP_HIDDEN struct bp_site_record bp_no_site;

/* No pointer in a record is followed unchecked, since records turn to zero if the file is cut. */
BP_INLINE struct bp_site_record *bp_site_of(const struct bp_tally *tally)
{
    bp_ref site = bp_peek(tally->site);
    return bp_likely(site) ? bp_record_at(site) : &bp_no_site;
}

/* False for no record, and for one of the process that this one was forked from. */
BP_INLINE bool bp_record_is_own(bp_ref ref)
{
    return ref > bp_header->base;
}

/* For a reference that was kept in memory which the program may have overwritten. */
bool bp_record_is_a(bp_ref ref, enum bp_record_type type);

/* Starts an empty state, with a file if `saved`. */
void bp_state_open(bool saved);

/* Copies `size` bytes, which start with a struct bp_record, then `text`, which may be NULL and is
 * cut if very long. Returns 0 if there is no room. */
bp_ref bp_record_add(enum bp_record_type type, const void *contents, size_t size, const char *text);
void bp_state_each(enum bp_record_type type, void (*visit)(void *record, void *), void *argument);

/* Takes an old chunk out of the process's resident memory. The file has its records, and a page of
 * them comes back when it is touched. Chunks count from that of the header. */
void bp_state_set_aside(size_t index);

void bp_state_caveat(enum bp_caveat caveat);
bool bp_state_is_all_in_file(void);

/* Gives back the disk space that was reserved and is unlikely to be needed now. */
void bp_state_trim_file(void);

/* Reserves the file's space again. Returns false if the file was removed or replaced. */
bool bp_state_confirm_file(void);

/* Makes the file again. No other thread may be running. */
void bp_state_restore_file(void);

/* For a SIGBUS handler. If `address` is in a state file that was cut short, this gives the program
 * blank memory there, and the profile is lost. */
bool bp_state_survive_fault(uintptr_t address);
bool bp_state_is_lost(void);
