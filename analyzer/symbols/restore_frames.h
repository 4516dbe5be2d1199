/* analyzer/symbols/restore_frames.h: puts the frames that tail calls hid back on their stacks. */
#pragma once
#include "analyzer/symbols/module_symbols.h"

/* How a literal's function ends. */
struct bp_block_ending {
    bool may_release; /* by a tail call */
    int32_t jumps;    /* if it may: a stack of the frames which that hides, or BP_NONE if unknown */
};

/* Does the work's calls, and fills in `endings`, which is by literal, for the work's literals.
 * `libraries` holds the lookups of the user's shared libraries, in which a call may have gone on.
 */
void bp_restore_frames(struct bp_lookup *lookup, const struct bp_module_work *work,
                       const GPtrArray *libraries, struct bp_block_ending *endings);

/* Once every module has had its turn: adds the frames of the blocks that ended in a release. The
 * code does not say which block was called. It is taken to be the only one that can end so, among
 * those that captured the released block or, if none of those can, among all. */
void bp_restore_block_frames(struct bp_profile *profile, const struct bp_module_work *plan,
                             const struct bp_block_ending *endings);
