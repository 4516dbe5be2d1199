/* The hooks that take references. Each observes the call, says what the thread is doing, and lets a
 * runtime do the work. The commonest cases are done on the spot, in one visit to the context. */
#include "preload/escapes/captures.h"
#include "preload/hooks/hooks.h"
#include "preload/hooks/observe.h"
#include "preload/times/waits.h"

enum { NOT_ON_STACK = BLOCK_NEEDS_FREE | BLOCK_IS_GLOBAL };

/* Leaves the context, which may be NULL. */
BP_INLINE struct bp_observation observe(struct bp_context *context,
                                        const struct Block_layout *block, struct bp_call call,
                                        const struct bp_tally *cause)
{
    if (bp_unlikely(!context))
        return bp_unobserved(block);
    struct bp_observation seen = {NULL, BP_ROUTE_OURS};
    if (!(blocks_flags(block) & NOT_ON_STACK))
        seen.tally = bp_recall_live_copy(context, block, call, cause);
    if (!seen.tally)
        seen = bp_observe_copy(context, block, call, cause);
    else if (bp_unlikely(seen.tally->runner))
        seen.tally =
            bp_tally_of_runner(context, call, bp_event_for_block(BP_SITE_COPY, block), seen.tally);
    bp_context_leave(context);
    return seen;
}

static void *look_at_copy(struct bp_tally *tally, void *copy, struct bp_call call)
{
    struct bp_context *context = bp_context_enter();
    if (context) {
        if (bp_watch_captures(tally, copy, call))
            bp_balance_tick(&context->balance);
        struct bp_object_note *note = pool_owns(copy) ? bp_note_of(copy) : bp_live_host_note(copy);
        if (note && tally->maker == context->id)
            bp_wait_begin(context, tally, note);
        bp_context_leave(context);
    }
    return copy;
}

BP_INLINE void *finish_copy(struct bp_tally *tally, void *copy, struct bp_call call)
{
    return bp_unlikely((int32_t)((uint32_t)tally->count - tally->next_look) >= 0)
               ? look_at_copy(tally, copy, call)
               : copy;
}

static void *copy_unusually(const struct Block_layout *block, enum bp_route route)
{
    if (route != BP_ROUTE_OURS_DEAD)
        return route == BP_ROUTE_HOST ? bp_host_copy(block) : (void *)block;
    bool before = bp_is_copying_dead;
    bp_is_copying_dead = true;
    void *copy = blocks_copy(block);
    bp_is_copying_dead = before;
    return copy;
}

__attribute__((noinline)) static void *copy_any(const struct Block_layout *block,
                                                struct bp_call call, struct bp_context *context)
{
    struct bp_observation seen = observe(context ? context : bp_context_enter(), block, call, NULL);
    struct bp_events_under_way before = bp_under_way;
    bp_under_way = (struct bp_events_under_way){seen.tally, seen.tally};
    void *copy = bp_likely(seen.route == BP_ROUTE_OURS) ? blocks_copy(block)
                                                        : copy_unusually(block, seen.route);
    if (bp_unlikely(!copy) && seen.route != BP_ROUTE_HOST && bp_host_runtime_take_over())
        copy = bp_host_copy(block);
    bp_under_way = before;
    return copy && copy != block && seen.tally ? finish_copy(seen.tally, copy, call) : copy;
}

__attribute__((noinline)) static void *copy_heap(const struct Block_layout *block,
                                                 struct bp_call call, struct bp_context *context)
{
    struct bp_object_note *note = bp_live_note(block);
    if (bp_unlikely(!note))
        return copy_any(block, call, context);
    bp_count_reference(context, block, note, bp_note_tally(context, note), BP_SITE_RETAIN, call,
                       NULL);
    bp_context_leave(context);
    return blocks_retain(block);
}

__attribute__((noinline)) static void *copy_without_helper(const struct Block_layout *block,
                                                           struct bp_call call,
                                                           struct bp_context *context)
{
    struct bp_tally *tally = bp_recall_live_copy(context, block, call, NULL);
    if (bp_unlikely(!tally || tally->runner || block->descriptor->size < sizeof *block))
        return copy_any(block, call, context);
    size_t size = block->descriptor->size;
    __builtin_prefetch(tally->usual_release.value, 1);
    struct Block_layout *heap = bp_object_allocate(
        context, tally, size, blocks_alignment(block, size), BP_NOTE_BLOCK, false);
    bp_context_leave(context);
    if (bp_unlikely(!heap))
        return copy_any(block, call, NULL);
    blocks_fill(heap, block, blocks_flags(block) & ~BLOCK_HAS_COPY_DISPOSE, size);
    return finish_copy(tally, heap, call);
}

void *bp_hook_copy(const struct Block_layout *block, uintptr_t sp, uintptr_t fp)
{
    if (bp_unlikely(!block))
        return NULL;
    struct bp_call call = {sp, fp};
    struct bp_context *context = bp_context_try_enter();
    int32_t flags = blocks_flags(block);
    if (bp_likely(context) && !(flags & (NOT_ON_STACK | BLOCK_HAS_COPY_DISPOSE)))
        return copy_without_helper(block, call, context);
    return context && flags & BLOCK_NEEDS_FREE ? copy_heap(block, call, context)
                                               : copy_any(block, call, context);
}

/* The reference is counted once it is held, since until then the block may die at any moment. */
bool bp_hook_try_retain(const struct Block_layout *block, uintptr_t sp, uintptr_t fp)
{
    if (!block)
        return false;
    bool is_ours = pool_owns(block) || !bp_host_is_heap(block);
    bool taken = is_ours ? blocks_try_retain(block) : bp_host_try_retain(block);
    if (taken && bp_host_is_heap(block))
        observe(bp_context_enter(), block, (struct bp_call){sp, fp}, NULL);
    return taken;
}

__attribute__((noinline)) static void assign_block(void **field, const struct Block_layout *block,
                                                   struct bp_call call)
{
    struct bp_events_under_way before = bp_under_way;
    struct bp_observation seen = observe(bp_context_enter(), block, call, before.cause);
    bp_under_way =
        (struct bp_events_under_way){before.cause ? before.cause : seen.tally, seen.tally};
    if (bp_likely(seen.route == BP_ROUTE_OURS))
        blocks_assign(field, block, BLOCK_FIELD_IS_BLOCK);
    else
        *field = copy_unusually(block, seen.route);
    bp_under_way = before;
    if (*field && *field != block && seen.tally)
        finish_copy(seen.tally, *field, call);
}

__attribute__((noinline)) static void assign_unmoved_cell(void **field, const void *cell, int kind,
                                                          struct bp_call call)
{
    struct bp_tally *before = bp_under_way.event;
    struct bp_context *context = bp_context_enter();
    struct bp_cell_observation seen = {0};
    if (bp_likely(context)) {
        seen = bp_observe_cell(context, cell, call, bp_under_way.cause);
        bp_context_leave(context);
    }
    bp_under_way.event = seen.move;
    if (bp_unlikely(bp_is_host_cell(cell))) {
        bp_host_assign(field, cell, kind);
    } else {
        blocks_assign(field, cell, kind);
        /* The scope that would give its reference back has ended. That is no second bug. */
        if (bp_unlikely(seen.is_dead) && seen.move && pool_owns(*field))
            blocks_count_down(&((struct Block_byref *)*field)->flags, true);
    }
    bp_under_way.event = before;
}

/* A cell elsewhere on a stack may be dead, and is not read before it has been checked. */
BP_INLINE bool is_our_heap_cell(const struct Block_byref *cell, struct bp_call call)
{
    if (!bp_is_above_call(cell, call))
        return pool_owns(cell);
    return blocks_cell_current(cell) != cell && !bp_is_host_cell(cell);
}

void bp_hook_assign(void **field, const void *object, int kind, uintptr_t sp, uintptr_t fp)
{
    struct bp_call call = {sp, fp};
    bool is_cell = object && blocks_is_cell_kind(kind);
    if (object && kind == BLOCK_FIELD_IS_BLOCK)
        assign_block(field, object, call);
    else if (is_cell && !is_our_heap_cell(object, call))
        assign_unmoved_cell(field, object, kind, call);
    else if (!is_cell && bp_host_makes_objects)
        bp_host_assign(field, object, kind);
    else
        blocks_assign(field, object, kind);
}
