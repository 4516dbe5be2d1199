#include "preload/objects/provider.h"

BP_THREAD_LOCAL struct bp_events_under_way bp_under_way;

void blocks_abandon(void *object)
{
    struct bp_object_note *note = bp_note_of(object);
    struct bp_context *context = bp_context_enter();
    bp_poke(note->status, BP_NOTE_UNUSED);
    if (!context)
        return;
    struct bp_tally *tally = bp_note_tally(context, note);
    bp_balance_change(&context->balance, tally, -1);
    tally->count--;
    bp_balance_settle(&context->balance, tally);
    bp_ledger_free(context, note);
    pool_give(&context->pool, object);
    bp_context_leave(context);
}
