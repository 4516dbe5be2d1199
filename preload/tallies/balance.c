#include "preload/tallies/balance.h"
#include <stdlib.h>
#include <time.h>

enum {
    EXACT_FOR_PROCESS = 65536,
    EXACT_FOR_THREAD = 4096,
    TOLERANCE = 32,
    PERIODS = BP_TIMELINE_SAMPLES / 2,
    TICKS_PER_SAMPLE = 16,
    FIRST_SAMPLE_US = 8,
    RISE_PERIOD_US = 10000,
};

static uint64_t started_us;

static uint64_t microseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

void bp_clock_start(void)
{
    started_us = microseconds(CLOCK_MONOTONIC) - 1;
    bp_header->started_us = microseconds(CLOCK_REALTIME);
    bp_header->sample_us = FIRST_SAMPLE_US;
}

uint64_t bp_clock_now(void)
{
    return microseconds(CLOCK_MONOTONIC) - started_us;
}

/* A period has two slots: for its highest level, and for the level that it ends on if that is
 * lower. Without the second, a burst would seem to last until the next event. */
static void keep(struct bp_state_header *header, size_t period, const struct bp_sample *sample)
{
    struct bp_sample *highest = &header->timeline[2 * period], *last = highest + 1;
    if (highest->us && sample->bytes < highest->bytes) {
        *last = *sample;
    } else {
        *highest = *sample;
        last->us = 0;
    }
}

static void halve_timeline(struct bp_state_header *header)
{
    for (size_t period = 0; period < PERIODS; period++) {
        struct bp_sample *slots = &header->timeline[2 * period];
        struct bp_sample highest = slots[0], last = slots[1];
        slots[0].us = slots[1].us = 0;
        if (highest.us)
            keep(header, period / 2, &highest);
        if (last.us)
            keep(header, period / 2, &last);
    }
    header->sample_us *= 2;
}

static void take_sample(struct bp_state_header *header)
{
    if (__atomic_exchange_n(&header->sampling, true, __ATOMIC_ACQUIRE))
        return;
    struct bp_sample sample = {(int64_t)bp_clock_now(), bp_peek(header->live_blocks),
                               bp_peek(header->live_bytes)};
    uint64_t period; /* 0 if the state was lost */
    while ((period = bp_peek(header->sample_us)) && sample.us / period >= PERIODS)
        halve_timeline(header);
    keep(header, period ? sample.us / period : 0, &sample);
    bp_poke(header->now_us, sample.us);
    bp_store(header->sampling, false);
}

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
    take_sample(header); /* any share may be the last before a long pause */
}

void bp_balance_tick(struct bp_balance *balance)
{
    if (++balance->ticks % TICKS_PER_SAMPLE == 0)
        take_sample(bp_header);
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
