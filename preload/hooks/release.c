/* The hooks that give references back. They work as those in copy.c do. */
#include "preload/hooks/hooks.h"
#include "preload/hooks/observe.h"

/* Leaves the context, which may be NULL. */
BP_INLINE void release(struct bp_context *context, const struct Block_layout *block,
                       struct bp_call call, bool is_capture)
{
    struct bp_events_under_way before = bp_under_way;
    struct bp_tally *cause = is_capture ? before.cause : NULL;
    struct bp_object_note *note = bp_live_note(block);
    struct bp_observation seen = {NULL, BP_ROUTE_OURS};
    if (bp_unlikely(!context))
        seen = bp_unobserved(block);
    else if (bp_likely(note))
        seen.tally = bp_count_reference(context, block, note, bp_note_tally(context, note),
                                        BP_SITE_RELEASE, call, cause);
    else
        seen = bp_observe_release(context, block, call, cause);
    if (bp_likely(context))
        bp_context_leave(context);
    bp_under_way = (struct bp_events_under_way){cause ? cause : seen.tally, seen.tally};
    if (bp_unlikely(seen.route == BP_ROUTE_HOST))
        bp_host_release(block);
    else if (seen.route == BP_ROUTE_OURS && is_capture)
        blocks_dispose(block, BLOCK_FIELD_IS_BLOCK);
    else if (seen.route == BP_ROUTE_OURS)
        blocks_release(block);
    bp_under_way = before;
}

__attribute__((noinline)) static void release_any(const struct Block_layout *block,
                                                  struct bp_call call, struct bp_context *context)
{
    release(context ? context : bp_context_enter(), block, call, false);
}

void bp_hook_release(const struct Block_layout *block, uintptr_t sp, uintptr_t fp)
{
    if (bp_unlikely(!block))
        return;
    struct bp_call call = {sp, fp};
    struct bp_context *context = bp_context_try_enter();
    struct Block_layout *heap = (struct Block_layout *)block;
    int32_t flags = blocks_flags(block);
    struct bp_object_note *note =
        context && !(flags & BLOCK_HAS_COPY_DISPOSE) && !blocks_weak_references_exist()
            ? bp_live_note(block)
            : NULL;
    if (!note) {
        release_any(block, call, context);
        return;
    }
    struct bp_tally *origin = bp_note_tally(context, note);
    const struct bp_tally *tally =
        bp_count_reference(context, block, note, origin, BP_SITE_RELEASE, call, NULL);
    if (blocks_count_down(&heap->flags, false))
        bp_object_free(context, heap, note, origin, tally->site);
    bp_context_leave(context);
}

__attribute__((noinline)) static void dispose_block(const struct Block_layout *block,
                                                    struct bp_call call)
{
    release(bp_context_enter(), block, call, true);
}

void bp_hook_dispose(const void *object, int kind, uintptr_t sp, uintptr_t fp)
{
    if (object && kind == BLOCK_FIELD_IS_BLOCK)
        dispose_block(object, (struct bp_call){sp, fp});
    else if (bp_unlikely(object && blocks_is_cell_kind(kind) ? bp_is_host_cell(object)
                                                             : bp_host_makes_objects))
        bp_host_dispose(object, kind);
    else
        blocks_dispose(object, kind);
}
