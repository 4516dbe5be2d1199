/* preload/leaks/verdict.h: decides, as the process ends, which live blocks are lost. */
#pragma once
#include "preload/arch/cpu.h"

/* Call exclusively. `captured` are this thread's registers, somewhere below the program's call of
 * exit or the like. Sets the header's `verdict`, or a caveat. */
void bp_verdict_reach(const struct bp_registers *captured);

/* Other threads may be held until this call, so that the time we take gives them none extra. */
void bp_verdict_let_threads_run(void);

/* The process did not end after all. */
void bp_verdict_withdraw(void);
