/* preload/escapes/frame_marks.h: shows that a frame has ended without examining its thread, which
 * may be busy. While a frame lives, the return address in it stays the same.
 * A tally's marks hold only as long as all its copies are made at the same place on one stack.
 * No libc and no vector registers, except exclusively. */
#pragma once
#include "preload/stacks/walk.h"
#include "preload/tallies/state_file.h"

/* Call exclusively, during a copy whose captured word number `watched` points into `frame`. */
void bp_frame_mark(struct bp_tally *tally, unsigned watched, const struct bp_stack_frame *frame,
                   struct bp_call call);

/* Call at each later copy. Returns whether the tally still has marks. */
bool bp_frame_marks_confirm(struct bp_tally *tally, struct bp_call call);

/* Call exclusively. `origin` is the tally that counted the block. */
bool bp_marked_frame_has_ended(bp_ref origin, unsigned watched, uintptr_t pointer);
