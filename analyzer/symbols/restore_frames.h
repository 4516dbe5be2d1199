/* analyzer/symbols/restore_frames.h: puts the frames that tail calls hid back on their stacks. */
#pragma once
#include "analyzer/symbols/module_symbols.h"

/* Does the work's calls. `libraries` holds the lookups of the user's shared libraries, in which a
 * call may have gone on. */
void bp_restore_frames(struct bp_lookup *lookup, const struct bp_module_work *work,
                       const GPtrArray *libraries);
