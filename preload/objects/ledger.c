#include "preload/objects/ledger.h"
#include <string.h>

enum { MOST_LINES = 64 };

static bool claim(bp_ref *place, bp_ref site)
{
    bp_ref empty = 0;
    return !bp_peek(*place) && bp_replace(*place, empty, site);
}

/* A page has a note too, which tells the leak scan that its slot holds no object. */
static struct bp_ledger_page *page_at(struct bp_context *context, struct bp_ledger_page **link)
{
    struct bp_ledger_page *page = bp_load(*link), *winner = NULL;
    if (page || !(page = pool_take(&context->pool, sizeof *page + sizeof(struct bp_object_note),
                                   BLOCKS_MIN_ALIGNMENT)))
        return page;
    memset(page, 0, sizeof *page + sizeof(struct bp_object_note));
    if (bp_replace(*link, winner, page))
        return page;
    pool_give(&context->pool, page);
    return winner;
}

void bp_ledger_add_slowly(struct bp_context *context, struct bp_object_note *note, bp_ref site)
{
    if (!site || !bp_record_is_own(note->origin) || claim(&note->first_events[0], site) ||
        claim(&note->first_events[1], site))
        return;
    struct bp_ledger_page **link = &note->pages, *page;
    for (size_t lines = 0; (page = page_at(context, link)); link = &page->next) {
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

void bp_ledger_free(struct bp_context *context, struct bp_ledger_page *pages)
{
    for (struct bp_ledger_page *next; pages; pages = next) {
        next = pages->next;
        pool_give(&context->pool, pages);
    }
}
