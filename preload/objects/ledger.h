/* preload/objects/ledger.h: where the references to one heap block were taken and given back.
 * It holds a count for each site, and for at most 64 sites, so it never grows with time.
 * Threads: any that holds a reference to the block. */
#pragma once
#include "preload/objects/note.h"

enum { BP_LEDGER_LINES = 8 };
#define BP_LEDGER_OTHER_SITES UINT32_MAX

struct bp_ledger_page {
    struct bp_ledger_line {
        bp_ref site;
        uint32_t by_maker; /* only the block's maker writes this, so it needs no atomic step */
        uint32_t by_others;
    } lines[BP_LEDGER_LINES];
    struct bp_ledger_page *next;
};

/* A note's `later_events` has room for two more sites, as Swift's `async` needs. It is then odd.
 * After that it points to a page. */
BP_INLINE struct bp_ledger_page *bp_ledger_pages(uintptr_t later_events)
{
    return later_events & 1 ? NULL : (struct bp_ledger_page *)later_events;
}

/* `index` is 0 or 1. Gives 0 for an event that is not there. */
BP_INLINE bp_ref bp_later_event(uintptr_t later_events, size_t index)
{
    return later_events & 1 ? (index ? later_events >> 32 : (uint32_t)later_events >> 1) : 0;
}

void bp_ledger_add_slowly(struct bp_context *context, struct bp_object_note *note, bp_ref site);

BP_INLINE void bp_ledger_count(const struct bp_context *context, const struct bp_object_note *note,
                               struct bp_ledger_line *line)
{
    if (note->maker == context->id)
        line->by_maker++;
    else
        bp_add(line->by_others, 1);
}

BP_INLINE void bp_ledger_add(struct bp_context *context, struct bp_object_note *note, bp_ref site)
{
    struct bp_ledger_page *page = bp_ledger_pages(bp_load(note->later_events));
    for (size_t i = 0; page && site && i < BP_LEDGER_LINES; i++) {
        if (bp_peek(page->lines[i].site) == site) {
            bp_ledger_count(context, note, &page->lines[i]);
            return;
        }
    }
    bp_ledger_add_slowly(context, note, site);
}

void bp_ledger_free(struct bp_context *context, const struct bp_object_note *note);
