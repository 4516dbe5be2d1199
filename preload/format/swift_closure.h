/* preload/format/swift_closure.h: a Swift closure that was passed to C. Many share one `invoke`, a
 * thunk, so the closure's own function is what tells them apart. */
#pragma once
#include "runtime/include/Block_private.h"
#include <stdbool.h>

struct bp_swift_block {
    struct Block_layout header;
    uintptr_t function, context;
};

/* It is one if `function` is also code: clang puts the captures that need helpers first. */
static inline bool bp_has_swift_shape(int32_t flags, size_t size)
{
    return size == sizeof(struct bp_swift_block) &&
           (flags & (BLOCK_HAS_COPY_DISPOSE | BLOCK_HAS_CTOR)) == BLOCK_HAS_COPY_DISPOSE;
}
