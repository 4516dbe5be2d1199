/* preload/objects/lifetime.h: counts an object's making and its end. */
#pragma once
#include "preload/objects/stamps.h"
#include "preload/tallies/balance.h"

/* What the calling thread's innermost hook is in the middle of. */
struct bp_events_under_way {
    struct bp_tally *cause; /* the program's own call, which the helpers' events are put down to */
    struct bp_tally *event; /* the innermost: it counts what is made, or is why one is freed */
};

extern BP_HIDDEN BP_THREAD_LOCAL struct bp_events_under_way bp_under_way;

BP_INLINE void bp_object_made(struct bp_context *context, struct bp_object_note *note,
                              struct bp_tally *tally, enum bp_note_state state, bool is_nested)
{
    note->origin = tally->self;
    note->maker = tally->maker;
    note->progress = BP_WAITING;
    note->first_events[0] = note->first_events[1] = 0;
    note->later_events = 0;
    if (!is_nested)
        context->last_copy = note;
    bp_balance_made(&context->balance, tally);
    bp_store(note->status, (uint8_t)(context->generation | state));
}

/* `tally` is bp_note_tally's. `release` is the site of the call that ended it, or 0. */
BP_INLINE void bp_object_ended(struct bp_context *context, struct bp_object_note *note,
                               struct bp_tally *tally, bp_ref release)
{
    uint8_t status = note->status;
    if (note->maker != context->id || (status & ~BP_NOTE_STATE_MASK) != context->generation)
        tally->freed_elsewhere++;
    else if (context->last_copy == note)
        tally->freed_at_once++;
    if (note->progress != BP_INVOKED && (status & BP_NOTE_STATE_MASK) == BP_NOTE_BLOCK) {
        tally->freed_uninvoked++;
        if (bp_unlikely(note->progress != BP_WAITING))
            bp_stamp_take(note, BP_WAITING);
    }
    tally->last_release = release;
    bp_poke(note->status, (uint8_t)(status | BP_NOTE_RELEASED));
    bp_balance_freed(&context->balance, tally);
}

/* A site, or 0: a scope that gives up its cell has none, even inside a copy. */
BP_INLINE bp_ref bp_release_under_way(void)
{
    return bp_under_way.event && !bp_under_way.event->bytes ? bp_under_way.event->site : 0;
}
