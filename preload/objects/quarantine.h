/* preload/objects/quarantine.h: keeps a thread's latest released objects out of use, so that a late
 * call, copy or release finds the object as it was and its note still says where it died. */
#pragma once
#include "preload/objects/note.h"

enum { BP_QUARANTINE_STEP = 16 * 1024 };

/* For an object that cannot simply take the place of the oldest. */
void bp_quarantine_add_slowly(struct bp_context *context, struct bp_object_note *note,
                              size_t slot_size);

BP_INLINE void bp_quarantine_append(struct bp_quarantine *quarantine, struct bp_object_note *note)
{
    quarantine->newest->next_released = note;
    quarantine->newest = note;
}

BP_INLINE void *bp_released_slot(const struct bp_object_note *note, size_t slot_size)
{
    return (char *)(note + 1) - slot_size;
}

BP_INLINE void bp_quarantine_add(struct bp_context *context, void *object,
                                 struct bp_object_note *note)
{
    struct bp_quarantine *quarantine = &context->quarantine;
    size_t slot_size = (size_t)((char *)(note + 1) - (char *)object);
    note->slot_size = (uint32_t)slot_size;
    struct bp_object_note *oldest = quarantine->oldest;
    size_t oldest_size = bp_likely(quarantine->is_full_grown) ? oldest->slot_size : SIZE_MAX;
    size_t room = (size_t)quarantine->room + oldest_size - slot_size;
    if (bp_unlikely(oldest_size > POOL_FINE_LIMIT) || bp_unlikely(room > BP_QUARANTINE_STEP)) {
        bp_quarantine_add_slowly(context, note, slot_size);
        return;
    }
    quarantine->room = (ptrdiff_t)room;
    bp_quarantine_append(quarantine, note);
    quarantine->oldest = oldest->next_released;
    __builtin_prefetch(quarantine->oldest);
    void *slot = bp_released_slot(oldest, oldest_size);
    if (bp_unlikely(!pool_bin_push(&context->pool.bins[pool_fine_class(oldest_size - 1)], slot)))
        pool_give(&context->pool, slot);
}
