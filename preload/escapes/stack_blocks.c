#include "preload/escapes/stack_blocks.h"
#include "preload/arch/readable.h"
#include "preload/escapes/place.h"
#include "preload/guards/guards.h"
#include "preload/host/classes.h"
#include "preload/stacks/unwinder.h"
#include "preload/tallies/catalog.h"

enum { SMALLEST_COROUTINE_STACK = 1024 };

struct check {
    const struct Block_layout *block;
    uintptr_t invoke; /* 0 for a cell */
    struct bp_call call;
    enum bp_use use;
    struct bp_misuse_record *record;
};

/* Blocks built by hand may move from frame to frame. Clang's never do, and have a signature. */
static bool stays_in_its_frame(const struct Block_layout *block, const struct bp_guard *guard)
{
    return guard && guard->is_placed &&
           (block->flags & BLOCK_HAS_SIGNATURE || !bp_is_literal_class(block->isa));
}

/* Settles the usual case without the lock. */
static bool is_plainly_alive(const struct Block_layout *block, struct bp_call call)
{
    const struct bp_guard *guard = bp_guard_for((uintptr_t)block->invoke);
    if (!bp_is_literal_class(block->isa))
        return false;
    if (!stays_in_its_frame(block, guard))
        return true;
    struct bp_position caller = bp_caller_of(call);
    struct bp_frame_walk walk;
    struct bp_stack_frame frame;
    bp_walk_start(&walk, &caller, &bp_own_stack.range);
    return !bp_walk_to_frame_holding(&walk, (uintptr_t)block, &frame) ||
           bp_is_built_at(guard, frame.pc);
}

static bool all_builders_are_whole(const struct bp_guard *guard)
{
    const struct bp_builder *builder = guard->builders;
    while (builder && bp_is_whole_function(builder->function))
        builder = builder->next;
    return !builder;
}

/* Follows the builder's frame and its callers from the block upwards, as if they were alive. A
 * coroutine's frames end inside the buffer that it runs on; dead ones run on past `limit`. */
static bool old_frames_reach(const struct bp_builder *builder, uintptr_t block, uintptr_t limit,
                             const struct bp_range *stack, bool is_only_builder)
{
    uintptr_t base = block - (uintptr_t)(intptr_t)builder->slot.offset;
    bool from_fp = builder->slot.base == BP_SLOT_FP;
    struct bp_frame_walk walk;
    bp_walk_start(&walk, &(struct bp_position){builder->pc, from_fp ? block : base, base, 0},
                  stack);
    if (!from_fp)
        walk.fp_slot = 0;
    for (bool trusted = is_only_builder; builder->slot.base != BP_SLOT_OTHER; trusted = true) {
        uintptr_t end = bp_walk_frame_end(&walk);
        if (trusted && end > limit && end <= stack->end)
            return true;
        if (!end || !bp_walk_step(&walk) || walk.doubtful || !bp_function_at(walk.pc).start)
            break;
        if (walk.sp > limit)
            return true;
    }
    return false;
}

static bool lies_dead_under(const struct bp_stack_spot *place, uintptr_t block,
                            const struct bp_guard *guard)
{
    const struct bp_range *extent = &place->frame.extent;
    struct bp_range function = bp_function_at(place->frame.pc);
    if (bp_is_built_at(guard, place->frame.pc) || !bp_is_whole_function(function) ||
        !all_builders_are_whole(guard))
        return false;
    if (extent->end - extent->start < SMALLEST_COROUTINE_STACK)
        return true;
    uintptr_t end_of_variables = extent->end - bp_code_frame_layout(function).saved;
    for (const struct bp_builder *builder = guard->builders; builder; builder = builder->next)
        if (old_frames_reach(builder, block, end_of_variables, &place->thread->stack.range,
                             !guard->builders->next))
            return true;
    return false;
}

static enum bp_evidence weigh(const struct check *check, const struct bp_stack_spot *place)
{
    const struct Block_layout *block = check->block;
    const struct bp_guard *guard = bp_guard_for(check->invoke);
    /* A caller that knew the function need not have passed a block. */
    if (check->use == BP_USE_INVOKE && (uintptr_t)block->invoke != check->invoke)
        return BP_EVIDENCE_NONE;
    if (place->evidence != BP_EVIDENCE_UNDER_FRAME)
        return place->evidence;
    if (!bp_header_is_plausible(block))
        return BP_EVIDENCE_OVERWRITTEN;
    bool is_dead =
        stays_in_its_frame(block, guard) && lies_dead_under(place, (uintptr_t)block, guard);
    return is_dead ? BP_EVIDENCE_UNDER_FRAME : BP_EVIDENCE_NONE;
}

static void judge_block(void *argument)
{
    struct check *check = argument;
    struct bp_position caller = bp_caller_of(check->call);
    struct bp_stack_spot place = bp_place_of((uintptr_t)check->block, &caller, check->invoke | 1);
    if (!place.evidence || !bp_is_readable((uintptr_t)check->block, sizeof *check->block))
        return;
    struct bp_misuse_record misuse = {
        .kind = BP_MISUSE_STACK_ESCAPE, .use = check->use, .evidence = weigh(check, &place)};
    if (!misuse.evidence)
        return;
    const struct bp_guard *guard = bp_guard_for(check->invoke);
    misuse.literal =
        guard || bp_is_literal_class(check->block->isa) ? bp_catalog_literal(check->block) : 0;
    misuse.ended = guard && guard->builders ? bp_catalog_frame(guard->builders->pc) : 0;
    check->record = bp_misuse_add(&misuse, &caller);
}

static void judge_cell(void *argument)
{
    struct check *check = argument;
    struct bp_position caller = bp_caller_of(check->call);
    struct bp_misuse_record misuse = {
        .kind = BP_MISUSE_STACK_ESCAPE, .use = BP_USE_CAPTURE, .cell = true};
    misuse.evidence = bp_place_of((uintptr_t)check->block, &caller, 1).evidence;
    if (misuse.evidence && misuse.evidence != BP_EVIDENCE_UNDER_FRAME)
        check->record = bp_misuse_add(&misuse, &caller);
}

static void note_stack_release(void *argument)
{
    struct check *check = argument;
    struct bp_position caller = bp_caller_of(check->call);
    struct bp_misuse_record misuse = {.kind = BP_MISUSE_STACK_RELEASE, .use = BP_USE_RELEASE};
    misuse.literal = bp_catalog_literal(check->block);
    if (misuse.literal || bp_thread_holding((uintptr_t)check->block))
        check->record = bp_misuse_add(&misuse, &caller);
}

static uint64_t key_of(const struct check *check)
{
    return bp_mix(check->invoke + check->use, (uintptr_t)check->block);
}

static bool run(struct bp_context *context, void (*judge)(void *), struct check *check)
{
    bp_exclusively(judge, check);
    bp_misuse_memorize(context, check->call, key_of(check), check->record);
    return check->record != NULL;
}

bool bp_check_stack_block(struct bp_context *context, const struct Block_layout *block,
                          uintptr_t invoke, struct bp_call call, enum bp_use use)
{
    struct check check = {block, invoke, call, use, NULL};
    if (bp_is_above_call(block, call) && is_plainly_alive(block, call))
        return false;
    if (bp_misuse_repeats(context, call, key_of(&check)))
        return true;
    bool is_cheap =
        bp_within(&bp_own_stack.range, (uintptr_t)block) && bp_within(&bp_own_stack.range, call.sp);
    return (is_cheap || bp_throttle_allows(context, invoke)) && run(context, judge_block, &check);
}

bool bp_check_stack_cell(struct bp_context *context, const void *cell, struct bp_call call)
{
    struct check check = {cell, 0, call, BP_USE_CAPTURE, NULL};
    return bp_misuse_repeats(context, call, key_of(&check)) ||
           (bp_throttle_allows(context, 1) && run(context, judge_cell, &check));
}

void bp_report_stack_release(struct bp_context *context, const struct Block_layout *block,
                             struct bp_call call)
{
    struct check check = {block, (uintptr_t)block->invoke, call, BP_USE_RELEASE, NULL};
    if (!bp_misuse_repeats(context, call, key_of(&check)))
        run(context, note_stack_release, &check);
}
