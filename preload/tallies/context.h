/* preload/tallies/context.h: everything that one thread needs to record an event without a lock.
 * A hook enters a context, and leaves it before any of the program's code runs. A signal handler
 * that interrupts a hook gets a context of its own. A new thread inherits that of one that ended.
 * No libc and no vector registers, except exclusively. */
#pragma once
#include "preload/base/exclusive.h"
#include "preload/host/threads.h"
#include "preload/stacks/stack_cache.h"
#include "preload/tallies/state_file.h"
#include "runtime/pool.h"

/* What this thread has made and freed since it last told the others. */
struct bp_balance {
    int64_t blocks, bytes;
    int64_t block_ceiling, byte_ceiling; /* above these, it is time to settle */
    int32_t floor;                       /* and below this; 0 while every event is shared */
    uint32_t shares, ticks;
};

/* Released objects, oldest first, linked through their notes. */
struct bp_quarantine {
    struct bp_object_note *oldest, *newest;
    ptrdiff_t room; /* bytes that may be added before one has to go */
    size_t allowance;
    bool is_full_grown;
};

struct bp_throttle {
    uint64_t paid_until;
    uint32_t skips;
};

/* The latest block that was called with its return address in some slot. It may have returned. */
struct bp_runner {
    uint32_t call; /* see bp_call_mark */
    bp_ref origin; /* the tally that counted its copy, or 0 */
};

enum { BP_RUNNERS = 128 };

struct bp_timing {
    uint64_t paid_until; /* for the samples taken so far */
    struct bp_map next_samples[BP_TIME_KIND_COUNT], buckets;
    uint32_t run_count;
    struct bp_timed_run {
        uintptr_t slot;
        bp_ref site;
        uint32_t level;
        uint64_t began;
    } runs[16]; /* outermost first */
    struct bp_spell {
        bp_ref site;
        uint64_t began, ended, busy_ns;
    } spells[8];
};

enum { BP_THROTTLES = 16, BP_GENERATION_STEP = 4 /* leaves room for a note's state */ };

struct bp_context {
    uint64_t ready; /* `epoch`, or BP_BUSY */
    uint64_t epoch;
    uint32_t id;
    uint8_t generation; /* tells apart the threads that have had this context */
    bool has_misused;
    const struct bp_object_note *last_copy;
    struct bp_balance balance;
    struct bp_quarantine quarantine;
    struct pool_cache pool;
    struct bp_throttle throttles[BP_THROTTLES];

    struct bp_stack_bounds stack;
    const struct bp_state_header *state;
    pid_t thread;
    bool is_leaving;
    struct bp_context *inner, *next, *next_leaving;
    struct bp_tally unrecorded; /* counts what has no record */
    struct bp_runner runners[BP_RUNNERS];
    struct bp_timing timing;
    struct bp_stack_cache stacks;
};

#define BP_BUSY UINT64_MAX

extern BP_HIDDEN BP_THREAD_LOCAL struct bp_context *bp_own_context;

struct bp_context *bp_context_enter_slowly(void);

BP_INLINE bool bp_context_is_ready(const struct bp_context *context)
{
    return context && context->ready == bp_peek(bp_fork_page.epoch);
}

BP_INLINE bool bp_context_try(struct bp_context *context)
{
    if (bp_unlikely(!bp_context_is_ready(context)))
        return false;
    context->ready = BP_BUSY;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return true;
}

/* NULL when that would take more than a moment. */
BP_INLINE struct bp_context *bp_context_try_enter(void)
{
    struct bp_context *context = bp_own_context;
    return bp_context_try(context) ? context : NULL;
}

/* NULL without memory, or in a sandbox; the event then counts as dropped. */
BP_INLINE struct bp_context *bp_context_enter(void)
{
    struct bp_context *context = bp_context_try_enter();
    return bp_likely(context) ? context : bp_context_enter_slowly();
}

BP_INLINE void bp_context_leave(struct bp_context *context)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    context->ready = context->epoch;
}

/* The calling thread is ending. It may go on using blocks in its destructors. */
void bp_context_expect_end(void);

/* Call these exclusively. */
const struct bp_context *bp_context_with_maker(uint16_t maker);
void bp_contexts_keep_only_own(void);
void bp_contexts_forget_addresses(void);
