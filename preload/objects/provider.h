/* preload/objects/provider.h: the runtime's memory, as runtime/core/memory.h asks for it. This is
 * how the profiler learns that an object was really made or really freed. */
#pragma once
#include "preload/objects/ledger.h"
#include "preload/objects/life.h"
#include "preload/objects/quarantine.h"

BP_INLINE void *blocks_allocate(const void *source, size_t size, size_t alignment,
                                enum blocks_object_kind kind)
{
    (void)source;
    struct bp_context *context = bp_context_enter();
    if (bp_unlikely(!context))
        return NULL;
    void *object = pool_take(&context->pool, size + sizeof(struct bp_note), alignment);
    if (bp_likely(object))
        bp_object_made(context, bp_note_of(object),
                       bp_likely(bp_doing.making) ? bp_doing.making : &context->sink,
                       kind == BLOCKS_BLOCK ? BP_NOTE_BLOCK : BP_NOTE_CELL);
    bp_context_leave(context);
    return object;
}

BP_INLINE void blocks_free(void *object, enum blocks_object_kind kind)
{
    (void)kind;
    struct bp_note *note = bp_note_of(object);
    struct bp_context *context = bp_context_enter();
    if (bp_unlikely(!context)) {
        note->status |= BP_NOTE_RELEASED;
        return;
    }
    if (bp_unlikely(note->pages))
        bp_ledger_free(context, note->pages);
    note->last_release = bp_object_ended(context, note);
    bp_quarantine_add(context, object, note);
    bp_context_leave(context);
}

/* A copy that failed is not a copy. */
void blocks_abandon(void *object, enum blocks_object_kind kind);
