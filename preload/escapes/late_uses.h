/* preload/escapes/late_uses.h: reports the use of a heap block after its last release.
 * No libc and no vector registers, except exclusively. */
#pragma once
#include "preload/objects/note.h"

void bp_report_late_use(struct bp_context *context, const struct Block_layout *block,
                        const struct bp_object_note *note, struct bp_call call, enum bp_use use);
