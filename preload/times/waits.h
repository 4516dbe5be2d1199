/* preload/times/waits.h: times a sample of blocks from their copy to their first call. */
#pragma once
#include "preload/objects/note.h"

/* Call when a copy is complete and its tally's `next_look` has just been set for other reasons.
 * Brings that forward to the next copy that is to be timed. */
void bp_wait_begin(struct bp_context *context, struct bp_tally *tally, struct bp_object_note *note);

/* For a block that is BP_STAMPED. `tally` is bp_note_tally's. */
void bp_wait_end(struct bp_context *context, struct bp_tally *tally, struct bp_object_note *note);
