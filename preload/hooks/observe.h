/* preload/hooks/observe.h: counts and checks one copy or release, before the runtime carries it
 * out. `cause` is the program's call whose helper this is, or NULL for that call itself. */
#pragma once
#include "preload/escapes/late_uses.h"
#include "preload/escapes/stack_blocks.h"
#include "preload/hooks/host_runtime.h"
#include "preload/objects/ledger.h"
#include "runtime/core.h"

enum bp_route {
    BP_ROUTE_OURS,
    BP_ROUTE_OURS_DEAD, /* a stack block that has escaped, copied as any runtime would */
    BP_ROUTE_HOST,
    BP_ROUTE_NONE, /* leave the block as it is */
};

/* What a dead block captured is usually dead too, and that is the same bug. */
extern BP_HIDDEN BP_THREAD_LOCAL bool bp_is_copying_dead;

struct bp_observation {
    struct bp_tally *tally; /* may be NULL */
    enum bp_route route;
};

/* For any block, except that a live one of ours is released through bp_count_reference. */
struct bp_observation bp_observe_copy(struct bp_context *context, const struct Block_layout *block,
                                      struct bp_call call, const struct bp_tally *cause);
struct bp_observation bp_observe_release(struct bp_context *context,
                                         const struct Block_layout *block, struct bp_call call,
                                         const struct bp_tally *cause);

struct bp_cell_observation {
    struct bp_tally *move; /* NULL if it is on the heap already */
    bool is_dead;
};

struct bp_cell_observation bp_observe_cell(struct bp_context *context,
                                           const struct Block_byref *cell, struct bp_call call,
                                           const struct bp_tally *cause);

/* For a thread that has no context, and so no memory of ours. */
BP_INLINE struct bp_observation bp_unobserved(const struct Block_layout *block)
{
    if (!bp_host_makes_objects)
        bp_host_runtime_take_over();
    return (struct bp_observation){NULL, pool_owns(block) ? BP_ROUTE_OURS : BP_ROUTE_HOST};
}

BP_INLINE bool bp_is_host_cell(const void *cell)
{
    const struct Block_byref *current = blocks_cell_current(cell);
    return (bp_host_makes_objects || blocks_cell_flags(current) & BLOCK_BYREF_NEEDS_FREE) &&
           bp_unlikely(!pool_owns(current));
}

/* NULL unless this is a block of ours with a reference left. */
BP_INLINE struct bp_object_note *bp_live_note(const struct Block_layout *block)
{
    if ((blocks_flags(block) & (BLOCK_NEEDS_FREE | BLOCK_DEALLOCATING)) != BLOCK_NEEDS_FREE)
        return NULL;
    struct bp_object_note *note = bp_note_if_ours(block);
    return note && bp_note_state(note) == BP_NOTE_BLOCK ? note : NULL;
}

/* `origin` is the note's tally. */
BP_INLINE struct bp_tally *bp_count_reference(struct bp_context *context,
                                              const struct Block_layout *block,
                                              struct bp_object_note *note, struct bp_tally *origin,
                                              enum bp_site_kind kind, struct bp_call call,
                                              const struct bp_tally *cause)
{
    struct bp_runtime_event event = bp_event_for_literal(kind, origin->literal);
    struct bp_tally *tally;
    if (bp_unlikely(!origin->literal))
        tally = bp_tally_of_block(context, call, cause, kind, block);
    else if (cause)
        tally = bp_tally_of_effect(context, cause, event);
    else
        tally = bp_tally_of_call(context, call, event,
                                 kind == BP_SITE_RELEASE ? &origin->usual_release : NULL);
    if (kind == BP_SITE_RETAIN && bp_unlikely(tally->runner) && origin->literal)
        tally = bp_tally_of_runner(context, call, event, tally);
    tally->count++;
    if (kind == BP_SITE_RETAIN || !blocks_has_one_reference(blocks_flags(block)))
        bp_ledger_add(context, note, tally->site);
    return tally;
}

/* A stack block that was alive at this distance in this stack will be next time too. */
BP_INLINE uint64_t bp_live_copy_key(const struct Block_layout *block, struct bp_call call)
{
    return bp_event_key(bp_event_for_block(BP_SITE_COPY, block)) +
           (((uintptr_t)block - call.sp) << 40);
}

/* NULL unless this is such a repeat. */
BP_INLINE struct bp_tally *bp_recall_live_copy(struct bp_context *context,
                                               const struct Block_layout *block,
                                               struct bp_call call, const struct bp_tally *cause)
{
    uint64_t key = bp_live_copy_key(block, call);
    return cause ? bp_map_pointer(&context->stacks.values, bp_effect_key(cause, key))
                 : bp_stack_recall(&context->stacks, call, BP_REACH_ALL, key);
}
