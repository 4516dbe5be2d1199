/* preload/tallies/balance.h: live objects and their peaks, for each site and for the process.
 * A shared counter for each event would make threads queue for one cache line. So a busy thread
 * keeps a small balance of its own, and settles it only when that grows, or could be a new peak. */
#pragma once
#include "preload/tallies/context.h"
#include "preload/tallies/timeline.h"

void bp_balance_settle(struct bp_balance *balance, struct bp_tally *tally);
void bp_balance_share(struct bp_balance *balance);

/* Keeps the timeline going while a thread's balance hardly moves. */
void bp_balance_tick(struct bp_balance *balance);

/* Call before `count` or `freed` changes, and settle afterwards if it returns true. */
BP_INLINE bool bp_balance_change(struct bp_balance *balance, struct bp_tally *tally, int32_t step)
{
    int64_t peak = bp_peek(bp_header->peak_bytes);
    if (bp_unlikely(tally->peak_mark != peak)) {
        tally->at_peak = (int64_t)(tally->count - tally->freed);
        tally->peak_mark = peak;
    }
    int32_t at_site = tally->unshared += step;
    int64_t blocks = balance->blocks += (int64_t)tally->blocks * step;
    int64_t bytes = balance->bytes += (int64_t)tally->bytes * step;
    if (step < 0)
        return bp_unlikely(at_site < balance->floor) || bp_unlikely(blocks < balance->floor);
    return bp_unlikely(at_site > tally->ceiling) || bp_unlikely(blocks > balance->block_ceiling) ||
           bp_unlikely(bytes > balance->byte_ceiling);
}

BP_INLINE void bp_balance_made(struct bp_balance *balance, struct bp_tally *tally)
{
    bool is_due = bp_balance_change(balance, tally, 1);
    tally->count++;
    if (is_due)
        bp_balance_settle(balance, tally);
}

BP_INLINE void bp_balance_freed(struct bp_balance *balance, struct bp_tally *tally)
{
    bool is_due = bp_balance_change(balance, tally, -1);
    bp_store(tally->freed, tally->freed + 1); /* a scan must not see it before the copy */
    if (is_due)
        bp_balance_settle(balance, tally);
}
