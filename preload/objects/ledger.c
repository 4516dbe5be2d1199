#include "preload/objects/ledger.h"
#include <string.h>

enum { MOST_LINES = 64 };

_Static_assert(BP_MOST_CHUNKS <= INT32_MAX / BP_CHUNK_UNITS, "a site leaves a bit to spare");

static bool claim(bp_ref *place, bp_ref site)
{
    bp_ref empty = 0;
    return !bp_peek(*place) && bp_replace(*place, empty, site);
}

/* A page has a note too, which tells the leak scan that its slot holds no object. */
static struct bp_ledger_page *new_page(struct bp_context *context)
{
    const size_t size = sizeof(struct bp_ledger_page) + sizeof(struct bp_object_note);
    struct bp_ledger_page *page = pool_take(&context->pool, size, BLOCKS_MIN_ALIGNMENT);
    return page ? memset(page, 0, size) : NULL;
}

static struct bp_ledger_page *page_after(struct bp_context *context, struct bp_ledger_page *before)
{
    struct bp_ledger_page *page = bp_load(before->next), *winner = NULL;
    if (page || !(page = new_page(context)) || bp_replace(before->next, winner, page))
        return page;
    pool_give(&context->pool, page);
    return winner;
}

/* Returns the page on which the event has yet to be counted, or NULL. */
static struct bp_ledger_page *add_later_event(struct bp_context *context,
                                              struct bp_object_note *note, bp_ref site)
{
    uintptr_t seen = bp_load(note->later_events);
    while (!bp_ledger_pages(seen) && !bp_later_event(seen, 1))
        if (bp_replace(note->later_events, seen,
                       seen ? seen | (uintptr_t)site << 32 : (uintptr_t)site << 1 | 1))
            return NULL;
    struct bp_ledger_page *page = bp_ledger_pages(seen);
    if (page || !(page = new_page(context)))
        return page;
    for (size_t i = 0; i < 2; i++)
        page->lines[i] = (struct bp_ledger_line){bp_later_event(seen, i), .by_others = 1};
    if (bp_replace(note->later_events, seen, (uintptr_t)page))
        return page;
    pool_give(&context->pool, page);
    return bp_ledger_pages(seen);
}

void bp_ledger_add_slowly(struct bp_context *context, struct bp_object_note *note, bp_ref site)
{
    if (!site || !bp_record_is_own(note->origin) || claim(&note->first_events[0], site) ||
        claim(&note->first_events[1], site))
        return;
    struct bp_ledger_page *page = add_later_event(context, note, site);
    for (size_t lines = 0; page; page = page_after(context, page)) {
        for (struct bp_ledger_line *line = page->lines; line < page->lines + BP_LEDGER_LINES;
             line++) {
            if (++lines > MOST_LINES)
                site = BP_LEDGER_OTHER_SITES;
            if (claim(&line->site, site) || bp_peek(line->site) == site) {
                bp_ledger_count(context, note, line);
                return;
            }
        }
    }
}

void bp_ledger_free(struct bp_context *context, const struct bp_object_note *note)
{
    for (struct bp_ledger_page *page = bp_ledger_pages(note->later_events), *next; page;
         page = next) {
        next = page->next;
        pool_give(&context->pool, page);
    }
}
