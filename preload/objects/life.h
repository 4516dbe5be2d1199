/* preload/objects/life.h: counts an object's making and its end. */
#pragma once
#include "preload/objects/note.h"
#include "preload/tallies/balance.h"

/* What the calling thread's innermost hook is in the middle of. */
struct bp_doing {
    struct bp_tally *cause;  /* the program's own call, which the helpers' events are put down to */
    struct bp_tally *making; /* counts the object that the runtime is about to allocate */
};

extern BP_HIDDEN BP_THREAD_LOCAL struct bp_doing bp_doing;

BP_INLINE void bp_object_made(struct bp_context *context, struct bp_note *note,
                              struct bp_tally *tally, enum bp_note_state state)
{
    bp_balance_made(&context->balance, tally);
    if (tally == bp_doing.cause)
        context->last_copy = note;
    note->origin = tally->self;
    note->maker = tally->maker;
    note->invoked = false;
    note->first_events[0] = note->first_events[1] = 0;
    note->pages = NULL;
    bp_store(note->status, (uint8_t)(context->life << BP_NOTE_LIFE_SHIFT | state));
}

/* Returns the site of the release that ended it, or 0. */
BP_INLINE bp_ref bp_object_ended(struct bp_context *context, struct bp_note *note)
{
    struct bp_tally *tally = bp_note_tally(context, note);
    bool same_life =
        (uint8_t)(context->life << BP_NOTE_LIFE_SHIFT ^ note->status) <= BP_NOTE_STATE_MASK;
    if (bp_likely(tally->site))
        bp_balance_freed(&context->balance, tally);
    if (note->maker != context->id || !same_life)
        tally->freed_elsewhere++;
    else if (context->last_copy == note)
        tally->freed_at_once++;
    if (bp_note_state(note) == BP_NOTE_BLOCK && !note->invoked)
        tally->freed_uninvoked++;
    tally->last_release = bp_doing.cause ? bp_doing.cause->site : 0;
    bp_poke(note->status, (uint8_t)(note->status | BP_NOTE_RELEASED));
    return tally->last_release;
}
