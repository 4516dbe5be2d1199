/* preload/objects/provider.h: the runtime's memory, as runtime/core/memory.h asks for it. This is
 * how the profiler learns that an object was really made or really freed. */
#pragma once
#include "preload/host/classes.h"
#include "preload/objects/ledger.h"
#include "preload/objects/lifetime.h"
#include "preload/objects/quarantine.h"

BP_INLINE void *blocks_heap_class(void)
{
    return bp_peek(bp_heap_class);
}

/* NULL when memory has run out. */
BP_INLINE void *bp_object_allocate(struct bp_context *context, struct bp_tally *tally, size_t size,
                                   size_t alignment, enum bp_note_state state, bool is_nested)
{
    size_t slot_size = bp_round_up(size + sizeof(struct bp_object_note), alignment);
    void *object =
        pool_try_take(&context->pool, slot_size, alignment); /* from the class of just that size */
    if (bp_unlikely(!object)) {
        if (!(object = pool_take(&context->pool, slot_size, alignment)))
            return NULL;
        slot_size = pool_slot_size(object);
    }
    bp_object_made(context, bp_note_in(object, slot_size), tally, state, is_nested);
    return object;
}

BP_INLINE void bp_object_free(struct bp_context *context, void *object, struct bp_object_note *note,
                              struct bp_tally *tally, bp_ref release)
{
    if (bp_unlikely(bp_ledger_pages(note->later_events)))
        bp_ledger_free(context, note);
    note->last_release = release;
    bp_object_ended(context, note, tally, release);
    bp_quarantine_add(context, object, note);
}

BP_INLINE void *blocks_allocate(size_t size, size_t alignment, enum blocks_object_kind kind)
{
    struct bp_context *context = bp_context_enter();
    if (bp_unlikely(!context))
        return NULL;
    struct bp_tally *tally =
        bp_likely(bp_under_way.event) ? bp_under_way.event : &context->unrecorded;
    void *object = bp_object_allocate(context, tally, size, alignment,
                                      kind == BLOCKS_BLOCK ? BP_NOTE_BLOCK : BP_NOTE_CELL,
                                      tally != bp_under_way.cause);
    bp_context_leave(context);
    return object;
}

BP_INLINE void blocks_free(void *object)
{
    struct bp_object_note *note = bp_note_of(object);
    struct bp_context *context = bp_context_enter();
    if (bp_unlikely(!context)) {
        note->status |= BP_NOTE_RELEASED;
        return;
    }
    bp_object_free(context, object, note, bp_note_tally(context, note), bp_release_under_way());
    bp_context_leave(context);
}

/* A copy that failed is not a copy. */
void blocks_abandon(void *object);
