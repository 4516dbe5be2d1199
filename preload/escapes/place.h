/* preload/escapes/place.h: says whether an address on some thread's stack is in a live frame.
 * It answers only from a chain of frames that is unbroken down to the stack's base, since a
 * coroutine may run on memory carved from that stack. Call exclusively. */
#pragma once
#include "preload/format/profile_format.h"
#include "preload/host/threads.h"
#include "preload/stacks/walk.h"

struct bp_stack_spot {
    enum bp_evidence evidence; /* none when unsure; under-frame when `frame` holds the address */
    struct bp_stack_frame frame;
    const struct bp_thread *thread;
};

/* `here` is the calling thread's position. Another thread can be examined only while it sleeps:
 * the first time for each `subject`, a running one gets a moment to settle. */
struct bp_stack_spot bp_place_of(uintptr_t address, const struct bp_position *here,
                                 uint64_t subject);
