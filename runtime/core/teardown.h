/* runtime/core/teardown.h: destroys an object whose last reference is gone.
 * What it holds is destroyed depth first, as in any runtime, until that has used its share of the
 * stack. From there on objects wait in a queue, which is emptied before the release returns. */
#pragma once

#include "runtime/abi.h"

/* Runs the dispose helper and the destructInstance callback, if any, then frees the block. */
void blocks_tear_down_block(struct Block_layout *heap);

/* For a count that is full or contended. Tears the block down if that was its last reference. */
void blocks_release_block_slowly(struct Block_layout *heap);

/* For a cell with helpers. */
void blocks_tear_down_cell(struct Block_byref *heap);
