/* preload/objects/stamps.h: when the few blocks whose wait is being timed were copied. A note has
 * no room for that, so it says only where to look in a table that all threads share, without a
 * lock. */
#pragma once
#include "preload/objects/note.h"

enum { BP_STAMPS = 1 << 16 };

/* Zero is a free entry. */
union bp_stamp {
    struct {
        uint64_t copied_ns : 60; /* that is 36 years */
        uint64_t level : 4;      /* of sampling */
    };
    uint64_t bits;
};

extern BP_HIDDEN union bp_stamp bp_stamps[BP_STAMPS];

/* Neighbouring blocks have neighbouring stamps, so that few of the table's pages are touched. */
BP_INLINE union bp_stamp *bp_stamp_of(const struct bp_object_note *note, uint8_t progress)
{
    return &bp_stamps[((uintptr_t)note / 64 + progress) % BP_STAMPS];
}

/* For a block that no other thread has seen yet. Does nothing if the table has no room. */
void bp_stamp_put(struct bp_object_note *note, union bp_stamp stamp);

/* Moves a block on to `progress`, and gives its stamp, or zero, to one caller only. */
BP_INLINE union bp_stamp bp_stamp_take(struct bp_object_note *note, enum bp_progress progress)
{
    uint8_t before = __atomic_exchange_n(&note->progress, progress, __ATOMIC_RELAXED);
    if (before < BP_STAMPED)
        return (union bp_stamp){.bits = 0};
    return (union bp_stamp){
        .bits = __atomic_exchange_n(&bp_stamp_of(note, before)->bits, 0, __ATOMIC_RELAXED)};
}
