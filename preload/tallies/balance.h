/* preload/tallies/balance.h: live objects and their peaks, for each site and for the process.
 * A shared counter for each event would make threads queue for one cache line. So a busy thread
 * keeps a small unshared balance, and adds it to the shared one when it looks for a new peak. */
#pragma once
#include "preload/tallies/context.h"

void bp_balance_share(struct bp_balance *balance);
void bp_balance_raise_site_peak(struct bp_site_record *site, int64_t live);

/* Microseconds since the state was opened. */
void bp_clock_start(void);
uint64_t bp_clock_now(void);

BP_INLINE void bp_balance_change(struct bp_balance *balance, struct bp_tally *tally, int32_t step)
{
    int64_t peak = bp_peek(bp_header->peak_bytes);
    if (bp_unlikely(tally->peak_mark != peak)) {
        tally->at_peak = (int64_t)(tally->count - tally->freed);
        tally->peak_mark = peak;
    }
    tally->unshared += step;
    if (bp_unlikely(tally->unshared * step > balance->tolerance)) {
        bp_add(tally->shared->live, tally->unshared);
        tally->unshared = 0;
    }
    balance->blocks += tally->blocks * step;
    balance->bytes += tally->bytes * step;
    balance->objects += step;
    if (bp_unlikely(balance->objects * step > balance->tolerance))
        bp_balance_share(balance);
}

BP_INLINE void bp_balance_made(struct bp_balance *balance, struct bp_tally *tally)
{
    struct bp_state_header *header = bp_header;
    bp_balance_change(balance, tally, 1);
    tally->count++;
    int64_t at_site = bp_peek(tally->shared->live) + tally->unshared;
    if (bp_unlikely(at_site > bp_peek(tally->shared->peak)))
        bp_balance_raise_site_peak(tally->shared, at_site);
    int64_t blocks = bp_peek(header->live_blocks) + balance->blocks;
    int64_t bytes = bp_peek(header->live_bytes) + balance->bytes;
    if (bp_unlikely(blocks > bp_peek(header->peak_blocks)))
        bp_poke(header->peak_blocks, blocks);
    if (bp_unlikely(bytes > bp_peek(header->peak_bytes))) {
        bp_poke(header->peak_bytes, bytes);
        bp_poke(header->peak_us, bp_peek(header->now_us));
    }
    if (bp_unlikely(--balance->until_sample == 0))
        bp_balance_share(balance);
}

BP_INLINE void bp_balance_freed(struct bp_balance *balance, struct bp_tally *tally)
{
    bp_balance_change(balance, tally, -1);
    tally->freed++;
}
