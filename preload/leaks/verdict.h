/* preload/leaks/verdict.h: decides, as the process ends, which live blocks are lost. */
#pragma once
#include "preload/arch/cpu.h"

struct bp_verdict_attempts { /* all zero at first */
    uint64_t give_up_us;     /* when the other threads have been waited for enough */
};

/* Call exclusively. `captured` are this thread's registers, somewhere below the program's call of
 * exit or the like. Sets the header's `verdict`, or a caveat. It may leave the other threads held,
 * so that the time we take gives them none extra; `may_go_on` is as for bp_world_stop. Returns
 * false if they must first run a little: leave the exclusive section, and try again. */
bool bp_verdict_try(struct bp_verdict_attempts *attempts, const struct bp_registers *captured,
                    bool may_go_on);

/* The process did not end after all. */
void bp_verdict_withdraw(void);
