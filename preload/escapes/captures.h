/* preload/escapes/captures.h: finds heap blocks that run while a captured word points at a frame
 * that has ended. A site's copies show which words to watch, so most copies and calls pay nothing.
 * No libc and no vector registers, except exclusively. */
#pragma once
#include "preload/objects/note.h"

enum { BP_COPIES_PER_LOOK = 64 };

void bp_look_for_stack_pointers(const struct bp_tally *tally, const void *heap,
                                struct bp_call call);

/* Call once the copy is complete. */
BP_INLINE void bp_watch_captures(const struct bp_tally *tally, const void *heap,
                                 struct bp_call call)
{
    if (bp_unlikely(tally->count < BP_COPIES_PER_LOOK || tally->count % BP_COPIES_PER_LOOK == 0))
        bp_look_for_stack_pointers(tally, heap, call);
}

void bp_check_captures(struct bp_context *context, const struct bp_tally *tally, const void *heap,
                       const struct bp_note *note, struct bp_call call);
