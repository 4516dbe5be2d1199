/* preload/objects/note.h: what the profiler knows of each heap block and cell. It is kept in the
 * last bytes of the object's slot, and outlives the object until the slot is used again. */
#pragma once
#include "preload/tallies/events.h"

enum bp_note_state { BP_NOTE_UNUSED, BP_NOTE_BLOCK, BP_NOTE_CELL, BP_NOTE_RELEASED };
enum { BP_NOTE_STATE_MASK = BP_GENERATION_STEP - 1 };

/* From BP_STAMPED up, a block is also waiting, and has a stamp: see stamps.h. */
enum bp_progress { BP_WAITING, BP_INVOKED, BP_STAMPED };

struct bp_object_note {
    bp_ref origin;  /* the tally that counted it */
    uint16_t maker; /* that tally's context */
    uint8_t status; /* the state, plus that context's `generation` */
    uint8_t progress;
    union {
        struct {
            bp_ref first_events[2]; /* the ledger's first sites; most blocks need no more */
            uintptr_t later_events; /* see ledger.h */
        };
        struct {
            bp_ref last_release; /* a site */
            uint32_t slot_size;
            struct bp_object_note *next_released;
        };
        struct {                      /* for an object of the program's own runtime */
            uint32_t host_references; /* until `last_release` takes its place */
            uint32_t late_copies;
            bool is_quarantined;
        };
    };
};

/* Whether calls go to the program's own runtime. Its objects have their notes in a table. */
extern BP_HIDDEN bool bp_host_makes_objects;
extern BP_HIDDEN struct bp_map bp_host_notes;

BP_INLINE struct bp_object_note *bp_note_in(const void *slot, size_t slot_size)
{
    return (struct bp_object_note *)((char *)slot + slot_size) - 1;
}

/* For an address that the pool owns. */
BP_INLINE struct bp_object_note *bp_note_of(const void *object)
{
    return bp_note_in(object, pool_slot_size(object));
}

/* NULL for any other. */
BP_INLINE struct bp_object_note *bp_note_if_ours(const void *object)
{
    size_t size_class = pool_class_at(object);
    if (bp_likely(size_class - POOL_FIRST_CLASS < POOL_FIRST_COARSE_CLASS - POOL_FIRST_CLASS))
        return bp_note_in(object, pool_class_size(size_class));
    return size_class == POOL_NO_CLASS ? NULL : bp_note_in(object, pool_slot_size(object));
}

BP_INLINE enum bp_note_state bp_note_state(const struct bp_object_note *note)
{
    return bp_peek(note->status) & BP_NOTE_STATE_MASK;
}

/* This thread's tally for the site that made the object. The `unrecorded` one, if it was made
 * before a fork. */
BP_INLINE struct bp_tally *bp_note_tally(struct bp_context *context,
                                         const struct bp_object_note *note)
{
    if (bp_likely(note->maker == context->id))
        return bp_record_at(note->origin);
    return bp_own_tally(context, note->origin);
}

/* The site that made the object, or 0 if that is unknown. */
BP_INLINE bp_ref bp_note_site(const struct bp_object_note *note)
{
    bool known = bp_record_is_a(note->origin, BP_RECORD_TALLY);
    return known ? ((const struct bp_tally *)bp_record_at(note->origin))->site : 0;
}
