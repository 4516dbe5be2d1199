/* The ends of timed calls: a return, or someone reading the stack. */
#include "preload/hooks/hooks.h"
#include "preload/host/clock.h"
#include "preload/host/symbols.h"
#include "preload/times/policy.h"
#include "preload/times/runs.h"
#include <execinfo.h>

/* A forked child that only returns has had no event, and gets no profile. */
void bp_hook_return(uintptr_t slot)
{
    if (!bp_peek(bp_fork_page.epoch) || !bp_may_time_runs())
        return;
    uint64_t now = bp_nanoseconds();
    struct bp_context *context = bp_context_enter();
    if (context) {
        bp_run_end(context, slot, now);
        bp_context_leave(context);
    }
}

/* The unwinder keeps copies of the stub's address beside `frame`, which must stay as they are. */
_Unwind_Reason_Code bp_hook_unwind(int version, _Unwind_Action action, uint64_t language,
                                   struct _Unwind_Exception *exception,
                                   struct _Unwind_Context *frame)
{
    (void)version, (void)action, (void)language, (void)exception;
    bp_runs_abandon_above(frame);
    return _URC_CONTINUE_UNWIND;
}

/* A tail call, so that the program sees neither a stub's frame nor this one. */
BP_EXPORT int backtrace(void **addresses, int most)
{
    bp_runs_abandon();
    return BP_NEXT(backtrace)(addresses, most);
}
