/* preload/escapes/captures.h: finds heap blocks that run while a captured word points at a frame
 * that has ended. A site's copies show which words to watch, so most copies and calls pay nothing.
 * No libc and no vector registers, except exclusively. */
#pragma once
#include "preload/escapes/stack_blocks.h"
#include "preload/objects/note.h"

/* Call when a copy is complete and its tally's `next_look` has come, which this moves on. Returns
 * false if it only had to confirm what it knew. */
bool bp_watch_captures(struct bp_tally *tally, const void *heap, struct bp_call call);

void bp_check_captures(struct bp_context *context, struct bp_tally *tally, const void *heap,
                       const struct bp_object_note *note, struct bp_call call);

BP_INLINE uint64_t bp_capture_subject(const struct bp_tally *tally, unsigned index)
{
    return (uint64_t)tally->site << 8 | index;
}

/* Whether bp_check_captures would have nothing to do. Makes no call. */
BP_INLINE bool bp_captures_are_routine(struct bp_context *context, const struct bp_tally *tally,
                                       const void *heap, struct bp_call call)
{
    const struct bp_site_record *site = bp_site_of(tally);
    for (unsigned i = bp_load(site->watched_count); i--;) {
        uintptr_t pointer = bp_word_at((uintptr_t)heap + site->watched[i].offset);
        uint64_t subject = bp_capture_subject(tally, i);
        if (bp_is_above_call((const void *)pointer, call)
                ? !bp_stack_recall(&context->stacks, call, BP_REACH_ALL, bp_mix(subject, pointer))
                : bp_within(&bp_own_stack.range, pointer) || context->has_misused ||
                      bp_throttle_is_due(context, subject))
            return false;
    }
    return true;
}
