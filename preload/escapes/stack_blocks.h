/* preload/escapes/stack_blocks.h: checks that a stack block's frame is still alive when it is used,
 * and records a stack escape if not. When unsure it says nothing. Each returns true for an escape.
 * No libc and no vector registers, except exclusively. */
#pragma once
#include "preload/escapes/misuse.h"
#include "runtime/abi.h"

/* True when both the call and the address are on this thread's stack, the address in a caller's
 * part. The verdict then depends only on the stack's shape, and may be remembered with it. */
BP_INLINE bool bp_is_above_call(const void *address, struct bp_call call)
{
    return (uintptr_t)address > call.sp && call.sp >= bp_own_stack.range.start &&
           (uintptr_t)address < bp_own_stack.range.end - sizeof(struct Block_layout) &&
           call.sp < bp_own_stack.range.end;
}

/* `invoke` is what the block is known to hold there; `block` may be unmapped. */
bool bp_check_stack_block(struct bp_context *context, const struct Block_layout *block,
                          uintptr_t invoke, struct bp_call call, enum bp_use use);
bool bp_check_stack_cell(struct bp_context *context, const void *cell, struct bp_call call);

void bp_report_stack_release(struct bp_context *context, const struct Block_layout *block,
                             struct bp_call call);
