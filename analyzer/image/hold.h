/* analyzer/image/hold.h: holds every thread of another process still, with ptrace.
 * The process gets no signal and sees no call fail. A thread of ours is the tracer, so the kernel
 * lets the process go when that ends, even if we are killed. */
#pragma once
#include "analyzer/image/outside_image.h"

struct bp_hold {
    pid_t pid;
    /* Code that a thread should not be stopped in, such as malloc's: an array of struct bp_range.
     */
    GArray *delicate_code;
    /* Runs while they are held. `threads` is an array of struct bp_outside_thread. */
    void (*work)(void *context, GArray *threads, bool has_all);
    void *context;
};

/* False if the process could not be held, so that `work` did not run. */
bool bp_hold_process(const struct bp_hold *hold, struct bp_error *err);
