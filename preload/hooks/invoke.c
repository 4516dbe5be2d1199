/* Counts and checks each call of a block. Which argument is the block is learnt from the calls, and
 * a function written by hand may have other callers, so one is read only where memory is known. */
#include "preload/arch/readable.h"
#include "preload/escapes/captures.h"
#include "preload/escapes/late_uses.h"
#include "preload/escapes/stack_blocks.h"
#include "preload/hooks/hooks.h"
#include "preload/hooks/host_runtime.h"
#include "preload/tallies/trail.h"
#include "preload/times/runs.h"
#include "preload/times/waits.h"

enum { PROBED_ATTEMPTS = 64 };

static bool names(const struct Block_layout *block, const struct bp_guard *guard,
                  struct bp_call call, bool may_probe)
{
    bool readable = (uintptr_t)block % sizeof(void *) == 0 &&
                    (bp_is_above_call(block, call) ||
                     (may_probe && bp_is_readable((uintptr_t)block, sizeof *block)) ||
                     (pool_owns(block) && pool_owns(block + 1)));
    return readable && (uintptr_t)block->invoke == guard->invoke;
}

static bool returns_struct(const struct Block_layout *block)
{
    const int32_t both = BLOCK_USE_STRET | BLOCK_HAS_SIGNATURE;
    return bp_class_of(block->isa) != BP_CLASS_NONE && (block->flags & both) == both;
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

BP_INLINE struct bp_object_note *note_if_named(const struct Block_layout *block,
                                               const struct bp_guard *guard)
{
    struct bp_object_note *note = bp_note_if_ours(block);
    return note && (uintptr_t)block->invoke == guard->invoke && block->flags & BLOCK_NEEDS_FREE
               ? note
               : NULL;
}

BP_INLINE bool is_to_be_timed(const struct bp_tally *tally, const struct bp_object_note *note)
{
    return bp_unlikely(note->progress >= BP_STAMPED) || bp_run_is_due(tally, tally->invocations);
}

BP_INLINE void count_invocation(struct bp_context *context, struct bp_tally *tally,
                                struct bp_object_note *note, uintptr_t sp)
{
    if (note->progress == BP_WAITING) { /* other threads may be running it too */
        note->progress = BP_INVOKED;
        tally->started++;
    }
    bp_runner_set(context, sp, note->origin);
    bp_increment(&tally->invocations);
}

BP_INLINE void invoke_heap(struct bp_context *context, const struct Block_layout *block,
                           struct bp_object_note *note, struct bp_call call)
{
    if (bp_unlikely(bp_note_state(note) != BP_NOTE_BLOCK)) {
        bp_report_late_use(context, block, note, call, BP_USE_INVOKE);
        return;
    }
    struct bp_tally *tally = bp_note_tally(context, note);
    uint64_t calls = tally->invocations;
    if (note->progress >= BP_STAMPED)
        bp_wait_end(context, tally, note);
    count_invocation(context, tally, note, call.sp);
    if (bp_unlikely(bp_peek(bp_site_of(tally)->watched_count)))
        bp_check_captures(context, tally, block, note, call);
    if (bp_run_is_due(tally, calls))
        bp_run_begin(context, tally, calls, tally->site, call);
}

/* A stack block that was alive at this distance in this stack will be next time too. */
BP_INLINE uint64_t live_call_key(const struct bp_guard *guard, uintptr_t reach)
{
    return (uintptr_t)guard ^ reach << 48;
}

BP_INLINE struct bp_tally *known_tally(const struct bp_context *context,
                                       const struct bp_guard *guard)
{
    return bp_map_pointer(&context->stacks.values, (uintptr_t)guard);
}

static struct bp_tally *tally_for(struct bp_context *context, const struct Block_layout *block,
                                  const struct bp_guard *guard, struct bp_call call)
{
    struct bp_tally *tally = known_tally(context, guard);
    if (tally || !names(block, guard, call,
                        bp_throttle_allows(context, ~guard->function) ||
                            block == (const void *)guard->global_literal))
        return tally ? tally : &context->unrecorded;
    tally = bp_tally_of_effect(context, NULL, bp_event_for_block(BP_SITE_INVOKE, block));
    if (tally->site)
        bp_stack_cache_put(&context->stacks.values, (uintptr_t)guard, tally);
    return tally;
}

static void invoke_global(struct bp_context *context, struct bp_tally *tally,
                          const struct bp_guard *guard, struct bp_call call)
{
    bp_ref copy = bp_load(guard->last_global_copy);
    uint64_t calls = tally->count++;
    bp_runner_set(context, call.sp, copy);
    if (bp_run_is_due(tally, calls))
        bp_run_begin(context, tally, calls,
                     bp_record_is_own(copy) ? ((struct bp_tally *)bp_record_at(copy))->site : 0,
                     call);
}

static void invoke_uncopied(struct bp_context *context, const struct Block_layout *block,
                            const struct bp_guard *guard, struct bp_call call)
{
    bool is_above = bp_is_above_call(block, call);
    struct bp_tally *tally = tally_for(context, block, guard, call);
    if ((uintptr_t)block == guard->global_literal) {
        invoke_global(context, tally, guard, call);
        return;
    }
    tally->count++;
    if ((is_above && (uintptr_t)block->invoke != guard->invoke) ||
        bp_check_stack_block(context, block, guard->invoke, call, BP_USE_INVOKE) || !is_above ||
        !tally->site)
        return;
    uintptr_t reach = (uintptr_t)block - call.sp;
    bp_stack_walk_and_memorize(&context->stacks, call, reach, live_call_key(guard, reach), tally);
}

void bp_hook_invoke(const struct Block_layout *first, const struct Block_layout *second,
                    struct bp_guard *guard, uintptr_t sp, uintptr_t fp)
{
    struct bp_call call = {sp, fp};
    struct bp_context *context = bp_context_enter();
    if (bp_unlikely(!context))
        return;
    if (bp_likely(bp_load(guard->confirmed)) || confirm(guard, first, second, call)) {
        const struct Block_layout *block = guard->returns_struct ? second : first;
        struct bp_object_note *note = note_if_named(block, guard);
        if (!note && !bp_is_above_call(block, call))
            note = bp_live_host_note(block);
        if (!note)
            note = bp_freed_host_note(block);
        if (note)
            invoke_heap(context, block, note, call);
        else
            invoke_uncopied(context, block, guard, call);
    }
    bp_context_leave(context);
}

/* Each of these leaves the context. They end their caller, so that only one frame is in use. */
BP_INLINE bool count_if_known(struct bp_context *context, struct bp_tally *tally)
{
    if (bp_likely(tally))
        tally->count++;
    bp_context_leave(context);
    return tally != NULL;
}

__attribute__((noinline)) static bool count_above(struct bp_context *context, uintptr_t reach,
                                                  const struct bp_guard *guard, struct bp_call call)
{
    return count_if_known(
        context, bp_stack_recall(&context->stacks, call, reach, live_call_key(guard, reach)));
}

__attribute__((noinline)) static bool count_global(struct bp_context *context,
                                                   const struct bp_guard *guard, uintptr_t sp)
{
    struct bp_tally *tally = known_tally(context, guard);
    bp_runner_set(context, sp, bp_peek(guard->last_global_copy));
    return count_if_known(context, tally && !bp_run_is_due(tally, tally->count) ? tally : NULL);
}

__attribute__((noinline)) static bool count_elsewhere(struct bp_context *context, uintptr_t block,
                                                      const struct bp_guard *guard)
{
    bool needs_no_check = !(bp_within(&bp_own_stack.range, block) || bp_host_notes.count ||
                            context->has_misused || bp_throttle_is_due(context, guard->invoke));
    return count_if_known(context, needs_no_check ? known_tally(context, guard) : NULL);
}

__attribute__((noinline)) static bool count_watched(struct bp_context *context,
                                                    const struct Block_layout *block,
                                                    const struct bp_guard *guard,
                                                    struct bp_call call)
{
    struct bp_object_note *note = note_if_named(block, guard);
    struct bp_tally *tally = NULL;
    if (note && bp_note_state(note) == BP_NOTE_BLOCK) {
        tally = note->maker == context->id ? bp_record_at(note->origin)
                                           : bp_own_tally_if_known(context, note->origin);
    }
    bool is_routine = tally && !is_to_be_timed(tally, note) &&
                      bp_captures_are_routine(context, tally, block, call);
    if (is_routine)
        count_invocation(context, tally, note, call.sp);
    bp_context_leave(context);
    return is_routine;
}

bool bp_hook_invoke_again(const struct Block_layout *first, const struct Block_layout *second,
                          const struct bp_guard *guard, uintptr_t sp, uintptr_t fp)
{
    const struct Block_layout *block = guard->returns_struct ? second : first;
    struct bp_call call = {sp, fp};
    struct bp_context *context = bp_context_try_enter();
    if (bp_unlikely(!context))
        return false;
    if (bp_is_above_call(block, call))
        return count_above(context, (uintptr_t)block - sp, guard, call);
    if ((uintptr_t)block == guard->global_literal)
        return count_global(context, guard, sp);
    return pool_owns(block) ? count_watched(context, block, guard, call)
                            : count_elsewhere(context, (uintptr_t)block, guard);
}

/* A block that this thread made needs no entry to the context: a signal cannot split a count. */
bool bp_hook_invoke_heap(const struct Block_layout *first, const struct Block_layout *second,
                         const struct bp_guard *guard, uintptr_t sp)
{
    struct bp_object_note *note = note_if_named(guard->returns_struct ? second : first, guard);
    struct bp_context *context = bp_own_context;
    if (!note || bp_unlikely(!bp_context_is_ready(context)) ||
        bp_unlikely(bp_note_state(note) != BP_NOTE_BLOCK))
        return false;
    struct bp_tally *tally;
    if (bp_likely(note->maker == context->id)) {
        tally = bp_record_at(note->origin);
        if (bp_unlikely(tally->is_watched))
            return false;
    } else {
        if (!bp_context_try(context))
            return false;
        tally = bp_own_tally_if_known(context, note->origin);
        bp_context_leave(context);
        if (bp_unlikely(!tally || bp_peek(bp_site_of(tally)->watched_count)))
            return false;
    }
    if (is_to_be_timed(tally, note))
        return false;
    count_invocation(context, tally, note, sp);
    return true;
}
