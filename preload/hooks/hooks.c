/* Each hook observes the call, says what the thread is doing, and lets a runtime do the work. */
#include "preload/hooks/hooks.h"
#include "preload/escapes/captures.h"
#include "preload/hooks/observe.h"

BP_INLINE struct bp_observation observe(const struct Block_layout *block, struct bp_call call,
                                        const struct bp_tally *cause, bool is_copy)
{
    struct bp_context *context = bp_context_enter();
    if (bp_unlikely(!context)) {
        bool is_ours = pool_owns(block) || !(bp_host_makes_objects || bp_host_is_heap(block));
        return (struct bp_observation){NULL, is_ours ? BP_ROUTE_OURS : BP_ROUTE_HOST};
    }
    struct bp_observation seen = is_copy ? bp_observe_copy(context, block, call, cause)
                                         : bp_observe_release(context, block, call, cause);
    bp_context_leave(context);
    return seen;
}

BP_INLINE void inspect_copy(const struct bp_tally *tally, const void *block, const void *copy,
                            struct bp_call call)
{
    if (copy != block && copy && tally)
        bp_watch_captures(tally, copy, call);
}

void *bp_hook_copy(const struct Block_layout *block, uintptr_t sp, uintptr_t fp)
{
    if (bp_unlikely(!block))
        return NULL;
    struct bp_call call = {sp, fp};
    struct bp_observation seen = observe(block, call, NULL, true);
    struct bp_doing before = bp_doing;
    bp_doing = (struct bp_doing){seen.tally, seen.tally};
    void *copy = bp_likely(seen.route == BP_ROUTE_OURS) ? blocks_copy(block)
                 : seen.route == BP_ROUTE_HOST          ? bp_host_copy(block)
                                                        : (void *)block;
    bp_doing = before;
    inspect_copy(seen.tally, block, copy, call);
    return copy;
}

void bp_hook_release(const struct Block_layout *block, uintptr_t sp, uintptr_t fp)
{
    if (bp_unlikely(!block))
        return;
    struct bp_observation seen = observe(block, (struct bp_call){sp, fp}, NULL, false);
    struct bp_tally *before = bp_doing.cause;
    bp_doing.cause = seen.tally;
    if (bp_likely(seen.route == BP_ROUTE_OURS))
        blocks_release(block);
    else if (seen.route == BP_ROUTE_HOST)
        bp_host_release(block);
    bp_doing.cause = before;
}

/* The reference is counted once it is held, since until then the block may die at any moment. */
bool bp_hook_try_retain(const struct Block_layout *block, uintptr_t sp, uintptr_t fp)
{
    if (!block)
        return false;
    bool is_ours = pool_owns(block) || !bp_host_is_heap(block);
    bool taken = is_ours ? blocks_try_retain(block) : bp_host_try_retain(block);
    if (taken && bp_host_is_heap(block))
        observe(block, (struct bp_call){sp, fp}, NULL, true);
    return taken;
}

BP_INLINE void assign_block(void **field, const struct Block_layout *block, struct bp_call call)
{
    struct bp_doing before = bp_doing;
    struct bp_observation seen = observe(block, call, before.cause, true);
    bp_doing = (struct bp_doing){before.cause ? before.cause : seen.tally, seen.tally};
    if (bp_likely(seen.route == BP_ROUTE_OURS))
        blocks_assign(field, block, BLOCK_FIELD_IS_BLOCK);
    else
        *field = seen.route == BP_ROUTE_HOST ? bp_host_copy(block) : (void *)block;
    bp_doing = before;
    inspect_copy(seen.tally, block, *field, call);
}

BP_INLINE bool is_host_cell(const void *cell)
{
    const struct Block_byref *current = blocks_cell_current(cell);
    return (bp_host_makes_objects || blocks_cell_flags(current) & BLOCK_BYREF_NEEDS_FREE) &&
           !pool_owns(current);
}

BP_INLINE void assign_cell(void **field, const void *cell, int kind, struct bp_call call)
{
    struct bp_doing before = bp_doing;
    struct bp_context *context = bp_context_enter();
    bp_doing.making = NULL;
    if (bp_likely(context)) {
        bp_doing.making = bp_observe_cell_move(context, cell, call, before.cause);
        bp_context_leave(context);
    }
    if (bp_unlikely(is_host_cell(cell)))
        bp_host_assign(field, cell, kind);
    else
        blocks_assign(field, cell, kind);
    bp_doing = before;
}

void bp_hook_assign(void **field, const void *object, int kind, uintptr_t sp, uintptr_t fp)
{
    if (object && kind == BLOCK_FIELD_IS_BLOCK)
        assign_block(field, object, (struct bp_call){sp, fp});
    else if (object && bp_is_cell_kind(kind))
        assign_cell(field, object, kind, (struct bp_call){sp, fp});
    else if (bp_host_makes_objects)
        bp_host_assign(field, object, kind);
    else
        blocks_assign(field, object, kind);
}

BP_INLINE void dispose_block(const struct Block_layout *block, struct bp_call call)
{
    struct bp_tally *before = bp_doing.cause;
    struct bp_observation seen = observe(block, call, before, false);
    bp_doing.cause = before ? before : seen.tally;
    if (bp_likely(seen.route == BP_ROUTE_OURS))
        blocks_dispose(block, BLOCK_FIELD_IS_BLOCK);
    else if (seen.route == BP_ROUTE_HOST)
        bp_host_release(block);
    bp_doing.cause = before;
}

void bp_hook_dispose(const void *object, int kind, uintptr_t sp, uintptr_t fp)
{
    if (object && kind == BLOCK_FIELD_IS_BLOCK)
        dispose_block(object, (struct bp_call){sp, fp});
    else if (bp_unlikely(object && bp_is_cell_kind(kind) ? is_host_cell(object)
                                                         : bp_host_makes_objects))
        bp_host_dispose(object, kind);
    else
        blocks_dispose(object, kind);
}
