#include "preload/tallies/timeline.h"
#include "preload/host/clock.h"
#include "preload/tallies/state_file.h"

enum { PERIODS = BP_TIMELINE_SAMPLES / 2, FIRST_SAMPLE_US = 8 };

static uint64_t started_us;

void bp_timeline_start(void)
{
    started_us = bp_nanoseconds() / 1000 - 1;
    bp_header->started_us = bp_clock_read(CLOCK_REALTIME) / 1000;
    bp_header->sample_us = FIRST_SAMPLE_US;
}

uint64_t bp_clock_now(void)
{
    return bp_nanoseconds() / 1000 - started_us;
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

void bp_timeline_sample(void)
{
    struct bp_state_header *header = bp_header;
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
