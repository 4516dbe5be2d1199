#include "preload/escapes/misuse.h"
#include "preload/arch/readable.h"
#include "preload/tallies/catalog.h"
#include "preload/tallies/trail.h"

static BP_THREAD_LOCAL struct {
    struct bp_misuse_record *record;
    uintptr_t pc, sp;
} latest;

struct bp_misuse_record *bp_misuse_add(struct bp_misuse_record *misuse,
                                       const struct bp_position *where)
{
    static struct bp_backtrace trace;
    trace.depth = 0;
    bp_trace_take(&trace, where, BP_REACH_ALL);
    misuse->stack = bp_catalog_stack(&trace);
    misuse->queued_from = bp_trail_find(bp_own_context, where, misuse->stack).trail;
    uint64_t key = bp_mix((uint64_t)misuse->stack << 32 | misuse->literal,
                          (uint64_t)misuse->copy_site << 32 | misuse->release_site);
    key = bp_mix(key, (uint64_t)misuse->offset << 32 | misuse->kind << 8 | misuse->use << 1 |
                          misuse->cell);
    bp_ref ref = bp_catalog_record(BP_RECORD_MISUSE, key, misuse, sizeof *misuse, NULL);
    struct bp_misuse_record *record = ref ? bp_record_at(ref) : NULL;
    if (record)
        bp_add(record->count, 1);
    latest.record = record;
    latest.pc = where->pc;
    latest.sp = where->sp;
    return record;
}

static bool is_inside_latest_call(const struct bp_position *crash)
{
    if (crash->link && crash->sp <= latest.sp && bp_caller_at_entry(crash).pc == latest.pc)
        return true;
    uintptr_t slot = bp_return_slot_of(latest.sp, crash, &bp_own_stack.range);
    return crash->sp <= slot && bp_is_readable(slot, sizeof slot) &&
           bp_return_address_at(slot) == latest.pc + 1;
}

void bp_misuse_blame_crash(const struct bp_position *crash)
{
    if (latest.record && bp_record_is_own(latest.record->stack) && is_inside_latest_call(crash))
        latest.record->crashed = true;
}

void bp_misuse_memorize(struct bp_context *context, struct bp_call call, uint64_t key,
                        struct bp_misuse_record *record)
{
    if (!record)
        return;
    context->has_misused = true;
    bp_stack_walk_and_memorize(&context->stacks, call, BP_REACH_ALL, ~key, record);
}

bool bp_misuse_repeats(struct bp_context *context, struct bp_call call, uint64_t key)
{
    struct bp_misuse_record *record =
        context->has_misused ? bp_stack_recall(&context->stacks, call, BP_REACH_ALL, ~key) : NULL;
    if (record)
        bp_add(record->count, 1);
    return record != NULL;
}
