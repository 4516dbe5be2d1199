/* preload/hooks/host_runtime.h: forwards to the program's own Blocks runtime.
 * That is needed for Objective-C, whose blocks are objects; under a sanitizer, which
 * must see blocks come from malloc; beside a runtime that we cannot see, which would free ours
 * wrongly; and without memory. Notes then live in a table, and references are counted there. It
 * also takes any heap object that our runtime did not make. */
#pragma once
#include "preload/host/classes.h"
#include "preload/objects/note.h"

/* Call exclusively, at the start and whenever a module comes or goes. */
void bp_host_runtime_choose(void);

/* For when we have no memory for an object. Returns false if there is no runtime to take over. */
bool bp_host_runtime_take_over(void);

/* malloc reuses addresses, and their notes are reused with them. */
BP_INLINE struct bp_object_note *bp_host_note(const void *object)
{
    return object ? bp_map_pointer(&bp_host_notes, (uintptr_t)object) : NULL;
}

BP_INLINE struct bp_object_note *bp_live_host_note(const void *block)
{
    struct bp_object_note *note = bp_host_note(block);
    return note && bp_note_state(note) == BP_NOTE_BLOCK ? note : NULL;
}

/* NULL unless the runtime has freed this block, and the quarantine has it. */
BP_INLINE struct bp_object_note *bp_freed_host_note(const void *block)
{
    struct bp_object_note *note = bp_host_note(block);
    return note && bp_load(note->is_quarantined) ? note : NULL;
}

/* libobjc2 marks a heap block by its class alone. */
BP_INLINE bool bp_host_is_heap(const struct Block_layout *block)
{
    return block->flags & BLOCK_NEEDS_FREE || bp_class_of(block->isa) == BP_CLASS_HEAP;
}

/* Each does what the ABI's call does, and counts a new object in bp_under_way.event. */
void *bp_host_copy(const struct Block_layout *block);
void bp_host_release(const struct Block_layout *block);
bool bp_host_try_retain(const struct Block_layout *block);
void bp_host_assign(void **field, const void *object, int kind);
void bp_host_dispose(const void *object, int kind);
