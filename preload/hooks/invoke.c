/* Counts and checks each call of a block. A guarded function may turn out to be an ordinary one,
 * and an optimised call may pass it anything, so an argument is read only where memory is known. */
#include "preload/base/readable.h"
#include "preload/escapes/captures.h"
#include "preload/escapes/late_uses.h"
#include "preload/escapes/stack_blocks.h"
#include "preload/hooks/hooks.h"
#include "preload/hooks/host_runtime.h"

enum { PROBED_ATTEMPTS = 64 };

static bool has_block_class(const struct Block_layout *block)
{
    return blocks_is_literal_class(block->isa) || block->isa == _NSConcreteMallocBlock;
}

static bool names(const struct Block_layout *block, const struct bp_guard *guard,
                  struct bp_call call, bool may_probe)
{
    bool readable = (uintptr_t)block % sizeof(void *) == 0 &&
                    (bp_is_above_call(block, call) ||
                     (may_probe && bp_is_readable((uintptr_t)block, sizeof *block)) ||
                     (pool_owns(block) && pool_owns(block + 1)));
    return readable && (uintptr_t)block->invoke == guard->function &&
           (guard->is_certain || has_block_class(block));
}

static bool returns_struct(const struct Block_layout *block)
{
    const int32_t both = BLOCK_USE_STRET | BLOCK_HAS_SIGNATURE;
    return has_block_class(block) && (block->flags & both) == both;
}

BP_COLD static bool confirm(struct bp_guard *guard, const struct Block_layout *first,
                            const struct Block_layout *second, struct bp_call call)
{
    bool may_probe = bp_peek(guard->attempts) < PROBED_ATTEMPTS;
    if (may_probe)
        bp_add(guard->attempts, 1);
    if (names(second, guard, call, may_probe) && returns_struct(second))
        bp_poke(guard->returns_struct, true);
    else if (!names(first, guard, call, may_probe) || returns_struct(first))
        return false;
    bp_store(guard->confirmed, true);
    return true;
}

BP_INLINE struct bp_note *note_if_named(const struct Block_layout *block,
                                        const struct bp_guard *guard)
{
    struct bp_note *note = bp_note_if_ours(block);
    return note && (uintptr_t)block->invoke == guard->function && block->flags & BLOCK_NEEDS_FREE
               ? note
               : NULL;
}

BP_INLINE void count_invocation(struct bp_tally *tally, struct bp_note *note)
{
    bp_increment(&tally->invocations);
    if (!note->invoked) /* other threads may be running it too */
        note->invoked = true;
}

BP_INLINE void invoke_heap(struct bp_context *context, const struct Block_layout *block,
                           struct bp_note *note, struct bp_call call)
{
    if (bp_unlikely(bp_note_state(note) != BP_NOTE_BLOCK)) {
        bp_report_late_use(context, block, note, call, BP_USE_INVOKE);
        return;
    }
    struct bp_tally *tally = bp_note_tally(context, note);
    count_invocation(tally, note);
    if (bp_unlikely(bp_peek(tally->shared->watched_count)))
        bp_check_captures(context, tally, block, note, call);
}

/* A stack block that was alive at this distance in this stack will be next time too. */
BP_INLINE uint64_t live_call_key(const struct bp_guard *guard, uintptr_t reach)
{
    return (uintptr_t)guard ^ reach << 48;
}

static struct bp_tally *tally_for(struct bp_context *context, const struct Block_layout *block,
                                  const struct bp_guard *guard, struct bp_call call)
{
    struct bp_tally *tally = bp_map_pointer(&context->stacks.values, (uintptr_t)guard);
    if (tally || !names(block, guard, call,
                        bp_throttle_allows(context, ~guard->function) ||
                            block == (const void *)guard->global_literal))
        return tally ? tally : &context->sink;
    tally = bp_tally_of_effect(context, NULL, bp_event_for_block(BP_SITE_INVOKE, block));
    if (tally->site)
        bp_stack_cache_put(&context->stacks.values, (uintptr_t)guard, tally);
    return tally;
}

__attribute__((noinline)) static void invoke_elsewhere(struct bp_context *context,
                                                       const struct Block_layout *block,
                                                       const struct bp_guard *guard,
                                                       struct bp_call call)
{
    bool is_above = bp_is_above_call(block, call);
    struct bp_note *note = is_above ? NULL : bp_host_note(block);
    if (note && bp_note_state(note) == BP_NOTE_BLOCK) {
        invoke_heap(context, block, note, call);
        return;
    }
    struct bp_tally *tally = tally_for(context, block, guard, call);
    tally->count++;
    if ((uintptr_t)block == guard->global_literal ||
        (is_above && (uintptr_t)block->invoke != guard->function) ||
        bp_check_stack_block(context, block, guard->function, call, BP_USE_INVOKE) || !is_above ||
        !tally->site)
        return;
    uintptr_t reach = (uintptr_t)block - call.sp;
    bp_stack_walk_and_memorize(&context->stacks, call, reach, live_call_key(guard, reach), tally);
}

__attribute__((noinline)) static void invoke_any(const struct Block_layout *first,
                                                 const struct Block_layout *second,
                                                 struct bp_guard *guard, struct bp_call call)
{
    if (bp_unlikely(!bp_load(guard->confirmed)) && !confirm(guard, first, second, call))
        return;
    const struct Block_layout *block = guard->returns_struct ? second : first;
    struct bp_context *context = bp_context_enter();
    if (bp_unlikely(!context))
        return;
    uintptr_t reach = (uintptr_t)block - call.sp;
    struct bp_tally *tally = NULL;
    struct bp_note *note;
    if (bp_is_above_call(block, call))
        tally = bp_stack_recall(&context->stacks, call, reach, live_call_key(guard, reach));
    if (tally)
        tally->count++;
    else if ((note = note_if_named(block, guard)))
        invoke_heap(context, block, note, call);
    else
        invoke_elsewhere(context, block, guard, call);
    bp_context_leave(context);
}

/* A live heap block that this thread made, with nothing to check, needs no call and no frame. Nor
 * does it need to enter the context, since a signal cannot split its one count. */
void bp_hook_invoke(const struct Block_layout *first, const struct Block_layout *second,
                    struct bp_guard *guard, uintptr_t sp, uintptr_t fp)
{
    struct bp_note *note = note_if_named(first, guard);
    const struct bp_context *context = bp_own_context;
    if (bp_likely(note) && bp_likely(bp_context_is_ready(context)) &&
        bp_likely(note->maker == context->id)) {
        struct bp_tally *tally = bp_record_at(note->origin);
        if (bp_likely(bp_note_state(note) == BP_NOTE_BLOCK) &&
            bp_likely(!(tally->is_watched | guard->returns_struct))) {
            count_invocation(tally, note);
            return;
        }
    }
    invoke_any(first, second, guard, (struct bp_call){sp, fp});
}
