/* preload/objects/quarantine.h: keeps a thread's latest released objects out of use, so that a late
 * call, copy or release finds the object as it was and its note still says where it died. */
#pragma once
#include "preload/objects/note.h"

enum { BP_QUARANTINE_LARGEST = 1 << 20 };

/* Raises the allowance if the process's share is not spent, and evicts what exceeds it. */
void bp_quarantine_trim(struct bp_context *context);

BP_INLINE void bp_quarantine_evict(struct bp_context *context)
{
    struct bp_quarantine *quarantine = &context->quarantine;
    struct bp_note *oldest = quarantine->oldest;
    quarantine->oldest = oldest->next_released;
    size_t slot_size = oldest->slot_size;
    void *slot = (char *)(oldest + 1) - slot_size;
    quarantine->bytes -= slot_size;
    __builtin_prefetch(quarantine->oldest);
    if (bp_unlikely(slot_size > POOL_FINE_LIMIT ||
                    !pool_bin_push(&context->pool.bins[pool_fine_class(slot_size - 1)], slot)))
        pool_give(&context->pool, slot);
}

BP_INLINE void bp_quarantine_add(struct bp_context *context, void *object, struct bp_note *note)
{
    struct bp_quarantine *quarantine = &context->quarantine;
    size_t slot_size = (size_t)((char *)(note + 1) - (char *)object);
    if (bp_unlikely(slot_size > BP_QUARANTINE_LARGEST)) {
        pool_give(&context->pool, object);
        return;
    }
    note->slot_size = (uint32_t)slot_size;
    note->next_released = NULL;
    *(quarantine->oldest ? &quarantine->newest->next_released : &quarantine->oldest) = note;
    quarantine->newest = note;
    quarantine->bytes += slot_size;
    if (bp_unlikely(!quarantine->is_full_grown ||
                    quarantine->bytes > quarantine->allowance + slot_size))
        bp_quarantine_trim(context);
    else if (quarantine->bytes > quarantine->allowance && quarantine->oldest != note)
        bp_quarantine_evict(context);
}
