#include "preload/objects/quarantine.h"

enum { MOST_FOR_THREAD = 512 * 1024, MOST_FOR_PROCESS = 4 << 20, LARGEST_KEPT = 1 << 20 };

static void grow(struct bp_quarantine *quarantine)
{
    static size_t granted; /* beyond each thread's first step */
    bool may_grow =
        !quarantine->allowance || (quarantine->allowance < MOST_FOR_THREAD &&
                                   bp_add(granted, BP_QUARANTINE_STEP) <= MOST_FOR_PROCESS);
    quarantine->allowance += may_grow ? BP_QUARANTINE_STEP : 0;
    quarantine->room += may_grow ? BP_QUARANTINE_STEP : 0;
    quarantine->is_full_grown = !may_grow;
}

void bp_quarantine_add_slowly(struct bp_context *context, struct bp_object_note *note,
                              size_t slot_size)
{
    struct bp_quarantine *quarantine = &context->quarantine;
    if (slot_size > LARGEST_KEPT) {
        pool_give(&context->pool, bp_released_slot(note, slot_size));
        return;
    }
    if (quarantine->oldest)
        bp_quarantine_append(quarantine, note);
    else
        quarantine->oldest = quarantine->newest = note;
    quarantine->room -= (ptrdiff_t)slot_size;
    while (quarantine->room < 0 && !quarantine->is_full_grown)
        grow(quarantine);
    for (struct bp_object_note *oldest;
         quarantine->room < 0 && (oldest = quarantine->oldest) != note;) {
        quarantine->oldest = oldest->next_released;
        quarantine->room += oldest->slot_size;
        __builtin_prefetch(quarantine->oldest);
        pool_give(&context->pool, bp_released_slot(oldest, oldest->slot_size));
    }
}
