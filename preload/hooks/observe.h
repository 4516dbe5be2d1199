/* preload/hooks/observe.h: counts and checks one copy or release, before the runtime carries it
 * out. `cause` is the program's call whose helper this is, or NULL for the program's call itself.
 */
#pragma once
#include "preload/escapes/late_uses.h"
#include "preload/escapes/stack_blocks.h"
#include "preload/hooks/host_runtime.h"
#include "preload/objects/ledger.h"
#include "runtime/core.h"

enum bp_route {
    BP_ROUTE_OURS,
    BP_ROUTE_HOST,
    BP_ROUTE_NONE, /* the block is dead: leave it as it is */
};

struct bp_observation {
    struct bp_tally *tally; /* may be NULL */
    enum bp_route route;
};

struct bp_observation bp_observe_copy_slowly(struct bp_context *context,
                                             const struct Block_layout *block, struct bp_call call,
                                             const struct bp_tally *cause);
struct bp_observation bp_observe_release_slowly(struct bp_context *context,
                                                const struct Block_layout *block,
                                                struct bp_call call, const struct bp_tally *cause);
struct bp_tally *bp_observe_cell_move(struct bp_context *context, const struct Block_byref *cell,
                                      struct bp_call call, const struct bp_tally *cause);

/* NULL unless this is a block of ours with a reference left. */
BP_INLINE struct bp_note *bp_live_note(const struct Block_layout *block)
{
    if ((blocks_flags(block) & (BLOCK_NEEDS_FREE | BLOCK_DEALLOCATING)) != BLOCK_NEEDS_FREE)
        return NULL;
    struct bp_note *note = bp_note_of(block);
    return note && bp_note_state(note) == BP_NOTE_BLOCK ? note : NULL;
}

BP_INLINE struct bp_tally *bp_count_reference(struct bp_context *context,
                                              const struct Block_layout *block,
                                              struct bp_note *note, enum bp_site_kind kind,
                                              struct bp_call call, const struct bp_tally *cause)
{
    bp_ref literal = bp_note_tally(context, note)->literal;
    struct bp_tally *tally =
        bp_likely(literal) ? bp_tally_of(context, call, cause, bp_event_for_literal(kind, literal))
                           : bp_tally_of_block(context, call, cause, kind, block);
    tally->count++;
    if (kind == BP_SITE_RETAIN || blocks_reference_count(block) != 1)
        bp_ledger_add(context, note, tally->site);
    return tally;
}

/* A stack block that was alive at this distance in this stack will be next time too. */
BP_INLINE uint64_t bp_live_copy_key(const struct Block_layout *block, struct bp_call call)
{
    return bp_event_for_block(BP_SITE_COPY, block).key + ((uintptr_t)block - call.sp);
}

BP_INLINE struct bp_observation bp_observe_copy(struct bp_context *context,
                                                const struct Block_layout *block,
                                                struct bp_call call, const struct bp_tally *cause)
{
    struct bp_tally *tally = NULL;
    struct bp_note *note;
    if (!(blocks_flags(block) & (BLOCK_NEEDS_FREE | BLOCK_IS_GLOBAL))) {
        uint64_t key = bp_live_copy_key(block, call);
        tally = cause ? bp_map_pointer(&context->stacks.values, bp_effect_key(cause, key))
                      : bp_stack_recall(&context->stacks, call, 0, key);
    } else if ((note = bp_live_note(block))) {
        tally = bp_count_reference(context, block, note, BP_SITE_RETAIN, call, cause);
    }
    if (bp_unlikely(!tally))
        return bp_observe_copy_slowly(context, block, call, cause);
    return (struct bp_observation){tally, BP_ROUTE_OURS};
}

BP_INLINE struct bp_observation bp_observe_release(struct bp_context *context,
                                                   const struct Block_layout *block,
                                                   struct bp_call call,
                                                   const struct bp_tally *cause)
{
    struct bp_note *note = bp_live_note(block);
    if (bp_unlikely(!note))
        return bp_observe_release_slowly(context, block, call, cause);
    return (struct bp_observation){
        bp_count_reference(context, block, note, BP_SITE_RELEASE, call, cause), BP_ROUTE_OURS};
}
