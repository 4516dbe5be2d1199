/* preload/escapes/captures.h: finds heap blocks that run while a captured word points at a frame
 * that has ended. A site's copies show which words to watch, so most copies and calls pay nothing.
 * No libc and no vector registers, except exclusively. */
#pragma once
#include "preload/objects/note.h"

/* Call when a copy is complete and its tally's `next_look` has come, which this moves on. Returns
 * false if it only had to confirm what it knew. */
bool bp_watch_captures(struct bp_tally *tally, const void *heap, struct bp_call call);

void bp_check_captures(struct bp_context *context, struct bp_tally *tally, const void *heap,
                       const struct bp_note *note, struct bp_call call);
