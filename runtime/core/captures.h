/* runtime/core/captures.h: what copy and dispose helpers ask of the runtime, a capture at a time.
 * A copy is all or nothing. If a nested copy throws or runs out of memory, the references that the
 * helper had taken are given back. */
#pragma once

#include "runtime/core/block.h"
#include "runtime/core/cell.h"

/* Set while an exception passes from a nested block copy into a copy helper. Clang takes that call
 * for one that cannot throw, and undoes nothing. A helper that does clean up clears this. */
extern BLOCKS_HIDDEN BLOCKS_THREAD_LOCAL bool blocks_helper_skips_cleanup;

/* Out of memory fails the copy that `field` is part of. If there is none, it ends the program. */
void blocks_assign(void *field, const void *object, int kind);

BLOCKS_INLINE void blocks_dispose(const void *object, int kind)
{
    blocks_helper_skips_cleanup = false;
    if (blocks_is_cell_kind(kind))
        blocks_cell_release(object);
    else if (kind == BLOCK_FIELD_IS_BLOCK)
        blocks_release(object);
    else if (kind == BLOCK_FIELD_IS_OBJECT)
        blocks_notify(&blocks_callbacks.release, object);
}
