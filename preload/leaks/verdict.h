/* preload/leaks/verdict.h: decides, as the process ends, which live blocks are lost. */
#pragma once
#include "preload/arch/cpu.h"

struct bp_verdict_request {
    /* This thread's, somewhere below the program's call of exit or the like. */
    struct bp_registers registers;
    const ucontext_t *signal; /* or else where a signal stopped it */
    bool may_go_on;           /* as for bp_world_stop */
    uint64_t give_up_us;      /* 0 at first; when the other threads have been waited for enough */
};

/* Call exclusively. Sets the header's `verdict`, or a caveat. It may leave the other threads held,
 * so that the time we take gives them none extra. Returns false if they must first run a little:
 * leave the exclusive section, and try again. */
bool bp_verdict_try(struct bp_verdict_request *request);

/* Call exclusively, before the program's destructors. What its global variables hold now is not
 * lost by their end. */
void bp_verdict_remember_globals(void);

/* The process did not end after all. */
void bp_verdict_withdraw(void);
