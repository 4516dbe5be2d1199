#include "preload/hooks/observe.h"
#include "preload/guards/guards.h"

BP_THREAD_LOCAL bool bp_is_copying_dead;

/* Memory that has gone back to the system reads as zero. */
static bool was_ours(const struct Block_layout *block)
{
    return pool_owns(block) && (block->flags & BLOCK_NEEDS_FREE || !block->descriptor);
}

/* A destructor may copy and release the block that it is part of, while that is still whole. */
static bool is_being_destroyed(const struct Block_layout *block)
{
    return block->flags & BLOCK_DEALLOCATING && bp_note_state(bp_note_of(block)) == BP_NOTE_BLOCK;
}

static bool is_static(const struct Block_layout *block)
{
    return bp_class_of(block->isa) == BP_CLASS_GLOBAL &&
           (block->flags & (BLOCK_IS_GLOBAL | BLOCK_IS_NOESCAPE)) == BLOCK_IS_GLOBAL;
}

/* Lets bp_recall_live_copy find the tally next time. */
static struct bp_tally *learn_live_copy(struct bp_context *context, struct bp_runtime_event event,
                                        struct bp_call call, const struct bp_tally *cause)
{
    uint64_t key = bp_live_copy_key(event.block, call);
    if (!cause)
        return bp_tally_learn_call(context, call, event, key);
    struct bp_tally *tally = bp_tally_of_effect(context, cause, event);
    bp_stack_cache_put(&context->stacks.values, bp_effect_key(cause, key), tally);
    return tally;
}

static void note_global_copy(const struct Block_layout *block, const struct bp_tally *tally)
{
    struct bp_guard *guard = bp_guard_for((uintptr_t)block->invoke);
    if (guard && bp_peek(guard->last_global_copy) != tally->self)
        bp_store(guard->last_global_copy, tally->self);
}

/* A late copy takes a reference that keeps nothing alive, so its release is no second bug. */
static struct bp_observation copy_released(struct bp_context *context,
                                           const struct Block_layout *block, struct bp_call call,
                                           enum bp_use use)
{
    if (!is_being_destroyed(block))
        bp_report_late_use(context, block, bp_note_of(block), call, use);
    if (block->flags & BLOCK_DEALLOCATING)
        blocks_retain(block);
    return (struct bp_observation){NULL, BP_ROUTE_NONE};
}

struct bp_observation bp_observe_copy(struct bp_context *context, const struct Block_layout *block,
                                      struct bp_call call, const struct bp_tally *cause)
{
    enum bp_use use = cause ? BP_USE_CAPTURE : BP_USE_COPY;
    struct bp_object_note *note = bp_live_note(block);
    if (note)
        return (struct bp_observation){bp_count_reference(context, block, note,
                                                          bp_note_tally(context, note),
                                                          BP_SITE_RETAIN, call, cause),
                                       BP_ROUTE_OURS};
    if (was_ours(block))
        return copy_released(context, block, call, use);
    if ((note = bp_freed_host_note(block))) {
        bp_report_late_use(context, block, note, call, use);
        bp_add(note->late_copies, 1);
        return (struct bp_observation){NULL, BP_ROUTE_NONE};
    }
    bool is_heap = bp_host_is_heap(block),
         on_own_stack = bp_within(&bp_own_stack.range, (uintptr_t)block);
    bool is_dead = (on_own_stack || !(is_static(block) || bp_host_note(block))) &&
                   !(cause && bp_is_copying_dead) &&
                   bp_check_stack_block(context, block, (uintptr_t)block->invoke, call, use);
    if (is_dead && is_heap)
        return (struct bp_observation){NULL, BP_ROUTE_NONE};
    enum bp_site_kind kind = is_heap                          ? BP_SITE_RETAIN
                             : block->flags & BLOCK_IS_GLOBAL ? BP_SITE_GLOBAL_COPY
                                                              : BP_SITE_COPY;
    bool is_routine =
        kind == BP_SITE_COPY && !is_dead && !bp_host_makes_objects && bp_is_above_call(block, call);
    struct bp_runtime_event event = bp_event_for_block(kind, block);
    struct bp_tally *tally = is_routine ? learn_live_copy(context, event, call, cause)
                                        : bp_tally_of(context, call, cause, event);
    if (tally->runner)
        tally = bp_tally_of_runner(context, call, event, tally);
    if (kind == BP_SITE_GLOBAL_COPY)
        note_global_copy(block, tally);
    tally->count += kind != BP_SITE_COPY; /* a copy counts once it is made */
    return (struct bp_observation){tally, is_heap || bp_host_makes_objects ? BP_ROUTE_HOST
                                                                           : BP_ROUTE_OURS};
}

struct bp_observation bp_observe_release(struct bp_context *context,
                                         const struct Block_layout *block, struct bp_call call,
                                         const struct bp_tally *cause)
{
    if (was_ours(block)) {
        if (block->flags & BLOCK_DEALLOCATING && blocks_reference_count(block))
            blocks_count_down(&((struct Block_layout *)block)->flags, true);
        else
            bp_report_late_use(context, block, bp_note_of(block), call, BP_USE_RELEASE);
        return (struct bp_observation){NULL, BP_ROUTE_NONE};
    }
    struct bp_object_note *freed = bp_freed_host_note(block);
    if (freed) {
        if (bp_peek(freed->late_copies))
            bp_add(freed->late_copies, UINT32_MAX);
        else
            bp_report_late_use(context, block, freed, call, BP_USE_RELEASE);
        return (struct bp_observation){NULL, BP_ROUTE_NONE};
    }
    bool is_heap = bp_host_is_heap(block) && !bp_within(&bp_own_stack.range, (uintptr_t)block);
    if (!is_heap && !(block->flags & BLOCK_IS_GLOBAL))
        bp_report_stack_release(context, block, call);
    const struct bp_object_note *note = is_heap ? bp_host_note(block) : NULL;
    bp_ref literal = note ? bp_note_tally(context, note)->literal : 0;
    struct bp_tally *tally =
        literal ? bp_tally_of(context, call, cause, bp_event_for_literal(BP_SITE_RELEASE, literal))
                : bp_tally_of_block(context, call, cause, BP_SITE_RELEASE, block);
    tally->count++;
    return (struct bp_observation){tally, is_heap ? BP_ROUTE_HOST : BP_ROUTE_NONE};
}

struct bp_cell_observation bp_observe_cell(struct bp_context *context,
                                           const struct Block_byref *cell, struct bp_call call,
                                           const struct bp_tally *cause)
{
    struct bp_cell_observation seen = {NULL, cause && bp_is_copying_dead};
    if (bp_unlikely(!bp_is_above_call(cell, call)) && !seen.is_dead && !bp_host_note(cell))
        seen.is_dead = bp_check_stack_cell(context, cell, call);
    if (blocks_cell_current(cell) == cell)
        seen.move = bp_tally_of(context, call, cause, bp_event_for_cell(cell->size));
    return seen;
}
