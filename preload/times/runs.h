/* preload/times/runs.h: times a sample of calls, from their guard to their return. A call that ends
 * by an exception or by longjmp, or runs on a stack other than its thread's, is not timed. */
#pragma once
#include "preload/tallies/context.h"

/* `calls` is how many the tally has counted before this one. */
BP_INLINE bool bp_run_is_due(const struct bp_tally *tally, uint64_t calls)
{
    return bp_unlikely((uint16_t)calls == tally->next_timed);
}

/* Call as the guard's last work. The time goes to `site`, which may be 0. */
void bp_run_begin(struct bp_context *context, struct bp_tally *tally, uint64_t calls, bp_ref site,
                  struct bp_call call);

/* For a call that has returned through `slot`. */
void bp_run_end(struct bp_context *context, uintptr_t slot, uint64_t now);

/* Gives the calls that this thread is timing their own return addresses back. They go untimed. */
void bp_runs_abandon(void);

/* Also finds those that a coroutine has made it forget, above the frame that holds `variable`. */
void bp_runs_abandon_above(const void *variable);
