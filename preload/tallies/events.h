/* preload/tallies/events.h: finds the tally in which a thread counts an event. Never fails: an
 * event with no record goes to the context's `unrecorded`. No libc and no vector registers, except
 * exclusively. */
#pragma once
#include "preload/format/swift_closure.h"
#include "preload/tallies/context.h"
#include "runtime/abi.h"

/* Small enough to travel in registers. */
struct bp_runtime_event {
    const struct Block_layout *block; /* only its header is read, which may be a dead block's */
    uint32_t subject;                 /* without a block: its literal, or a cell's size */
    enum bp_site_kind kind;
};

BP_INLINE struct bp_runtime_event bp_event_for_block(enum bp_site_kind kind,
                                                     const struct Block_layout *block)
{
    return (struct bp_runtime_event){block, 0, kind};
}

BP_INLINE struct bp_runtime_event bp_event_for_literal(enum bp_site_kind kind, bp_ref literal)
{
    return (struct bp_runtime_event){NULL, literal, kind};
}

BP_INLINE struct bp_runtime_event bp_event_for_cell(uint32_t size)
{
    return (struct bp_runtime_event){NULL, size, BP_SITE_CELL_MOVE};
}

/* The values of `invoke` that have been seen to lead to a Swift closure. */
extern BP_HIDDEN struct bp_map bp_swift_thunks;

BP_INLINE uint64_t bp_event_key(struct bp_runtime_event event)
{
    if (!event.block)
        return (uint64_t)event.subject << 8 | event.kind;
    uint64_t descriptor = (uintptr_t)event.block->descriptor;
    if (bp_unlikely(bp_peek(bp_swift_thunks.count)) &&
        bp_map_get(&bp_swift_thunks, (uintptr_t)event.block->invoke))
        descriptor = ((const struct bp_swift_block *)event.block)->function;
    return ((uintptr_t)event.block->invoke | (uint64_t)event.kind << 56) +
           (descriptor << 32 | descriptor >> 32);
}

/* Blame needs only a release's line and its caller. */
BP_INLINE uintptr_t bp_reach_of(struct bp_runtime_event event)
{
    return event.kind == BP_SITE_RELEASE ? BP_REACH_FEW_FRAMES : BP_REACH_ALL;
}

/* Walks the stack. Next time, bp_stack_recall may find the answer under `key`. */
struct bp_tally *bp_tally_learn_call(struct bp_context *context, struct bp_call call,
                                     struct bp_runtime_event event, uint64_t key);
struct bp_tally *bp_tally_learn_effect(struct bp_context *context, const struct bp_tally *cause,
                                       struct bp_runtime_event event);
struct bp_tally *bp_own_tally_learn(struct bp_context *context, bp_ref tally);

/* A stack tells copies apart only as far as the queue. If the tally that it gave has a `runner`,
 * this gives the one for the block that is running now. */
struct bp_tally *bp_tally_of_runner(struct bp_context *context, struct bp_call call,
                                    struct bp_runtime_event event, const struct bp_tally *by_stack);

/* For a call from the program. `guess` is as for bp_stack_recall_with. */
BP_INLINE struct bp_tally *bp_tally_of_call(struct bp_context *context, struct bp_call call,
                                            struct bp_runtime_event event, struct bp_answer *guess)
{
    uint64_t key = bp_event_key(event);
    struct bp_tally *tally =
        bp_stack_recall_with(&context->stacks, call, bp_reach_of(event), key, guess);
    return bp_likely(tally) ? tally : bp_tally_learn_call(context, call, event, key);
}

BP_INLINE uint64_t bp_effect_key(const struct bp_tally *cause, uint64_t event_key)
{
    return bp_mix(event_key, (uintptr_t)cause);
}

/* For an event inside the helper that `cause` ran; with no cause, for one that has no stack. */
BP_INLINE struct bp_tally *bp_tally_of_effect(struct bp_context *context,
                                              const struct bp_tally *cause,
                                              struct bp_runtime_event event)
{
    struct bp_tally *tally =
        bp_map_pointer(&context->stacks.values, bp_effect_key(cause, bp_event_key(event)));
    return bp_likely(tally) ? tally : bp_tally_learn_effect(context, cause, event);
}

BP_INLINE struct bp_tally *bp_tally_of(struct bp_context *context, struct bp_call call,
                                       const struct bp_tally *cause, struct bp_runtime_event event)
{
    return cause ? bp_tally_of_effect(context, cause, event)
                 : bp_tally_of_call(context, call, event, NULL);
}

/* The same, out of line, for events that are seldom hot. */
struct bp_tally *bp_tally_of_block(struct bp_context *context, struct bp_call call,
                                   const struct bp_tally *cause, enum bp_site_kind kind,
                                   const struct Block_layout *block);

/* This thread's tally for the site of another's, found without touching the other's cache line. */
BP_INLINE struct bp_tally *bp_own_tally_if_known(const struct bp_context *context, bp_ref tally)
{
    return bp_map_pointer(&context->stacks.values, (uint64_t)tally + 1);
}

BP_INLINE struct bp_tally *bp_own_tally(struct bp_context *context, bp_ref tally)
{
    struct bp_tally *own = bp_own_tally_if_known(context, tally);
    return bp_likely(own) ? own : bp_own_tally_learn(context, tally);
}

/* Call exclusively, after a fork. */
void bp_tallies_forget_all(void);
