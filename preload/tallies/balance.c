#include "preload/tallies/balance.h"
#include <stdlib.h>

enum {
    EXACT_FOR_PROCESS = 65536,
    EXACT_FOR_THREAD = 4096,
    TOLERANCE = 32,
    TICKS_PER_SAMPLE = 16,
    RISE_PERIOD_US = 10000,
};

void bp_balance_share(struct bp_balance *balance)
{
    struct bp_state_header *header = bp_header;
    if (balance->blocks)
        bp_add(header->live_blocks, balance->blocks);
    if (balance->bytes)
        bp_add(header->live_bytes, balance->bytes);
    balance->blocks = balance->bytes = balance->block_ceiling = balance->byte_ceiling = 0;
    balance->shares++;
    if (!balance->floor && bp_add(header->exact_shares, 1) >= EXACT_FOR_PROCESS &&
        balance->shares >= EXACT_FOR_THREAD)
        balance->floor = -TOLERANCE;
    bp_timeline_sample(); /* any share may be the last before a long pause */
}

void bp_balance_tick(struct bp_balance *balance)
{
    if (++balance->ticks % TICKS_PER_SAMPLE == 0)
        bp_timeline_sample();
}

static void note_rise(struct bp_site_record *site)
{
    uint64_t now = bp_peek(bp_header->now_us), before = bp_peek(site->peak_us);
    if (now == before)
        return;
    if (before && now / RISE_PERIOD_US != before / RISE_PERIOD_US)
        bp_poke(site->rises, bp_peek(site->rises) + 1);
    bp_poke(site->peak_us, now);
}

/* Raises `*peak` if need be. Returns how high the unshared part may go without passing it. */
static int64_t check_peak(int64_t *peak, int64_t shared, int64_t unshared, bool *has_risen)
{
    int64_t highest = bp_peek(*peak);
    if ((*has_risen = shared + unshared > highest))
        bp_poke(*peak, highest = shared + unshared);
    return highest - shared;
}

static int64_t at_most(int64_t value, int64_t limit)
{
    return value < limit ? value : limit;
}

void bp_balance_settle(struct bp_balance *balance, struct bp_tally *tally)
{
    struct bp_state_header *header = bp_header;
    struct bp_site_record *site = bp_site_of(tally);
    int32_t tolerance = -balance->floor;
    bool has_risen, site_is_due = abs(tally->unshared) > tolerance;
    if (site_is_due) {
        bp_add(site->live, tally->unshared);
        tally->unshared = 0;
    }
    if (site_is_due || llabs(balance->blocks) > tolerance)
        bp_balance_share(balance);
    tally->ceiling = (int32_t)at_most(
        check_peak(&site->peak, bp_peek(site->live), tally->unshared, &has_risen), tolerance);
    if (has_risen)
        note_rise(site);
    balance->block_ceiling = at_most(
        check_peak(&header->peak_blocks, bp_peek(header->live_blocks), balance->blocks, &has_risen),
        tolerance);
    balance->byte_ceiling =
        check_peak(&header->peak_bytes, bp_peek(header->live_bytes), balance->bytes, &has_risen);
    if (has_risen)
        bp_poke(header->peak_us, bp_peek(header->now_us));
}
