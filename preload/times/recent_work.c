#include "preload/times/recent_work.h"

enum { SHORTEST_EXPLAINED_NS = 1000000, SHARES = 256, LEAST_BUSY_PART = 4 };

void bp_recent_work_add(struct bp_timing *timing, bp_ref site, uint64_t busy_ns, uint64_t now)
{
    struct bp_spell *spell = timing->spells;
    for (size_t i = 1; i < BP_LENGTH(timing->spells) && spell->site != site; i++) {
        if (timing->spells[i].site == site || timing->spells[i].ended < spell->ended)
            spell = &timing->spells[i];
    }
    /* After a long pause, old work would water down the new. */
    if (spell->site != site || now - spell->ended > 2 * (busy_ns + spell->busy_ns))
        *spell = (struct bp_spell){.site = site, .began = now - busy_ns};
    spell->busy_ns += busy_ns;
    spell->ended = now;
}

/* Takes a spell's work to be spread evenly over it. */
static uint64_t busy_since(const struct bp_spell *spell, uint64_t since)
{
    if (spell->ended <= since || !bp_record_is_own(spell->site))
        return 0;
    uint64_t within = spell->ended - since, whole = spell->ended - spell->began;
    return within >= whole ? spell->busy_ns : spell->busy_ns / SHARES * (SHARES * within / whole);
}

bp_ref bp_busiest_since(const struct bp_timing *timing, uint64_t since, uint64_t now)
{
    bp_ref busiest = 0;
    uint64_t most = 0, all = 0;
    for (size_t i = 0; i < BP_LENGTH(timing->spells) && now - since >= SHORTEST_EXPLAINED_NS; i++) {
        uint64_t busy = busy_since(&timing->spells[i], since);
        all += busy;
        if (busy > most) {
            most = busy;
            busiest = timing->spells[i].site;
        }
    }
    return all >= (now - since) / LEAST_BUSY_PART ? busiest : 0;
}
