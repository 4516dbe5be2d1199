/* preload/hooks/hooks.h: what the entries in arch/ call. `sp` points at the return address into the
 * program, and `fp` is the program's frame pointer. */
#pragma once
#include "preload/guards/guards.h"
#include "runtime/abi.h"

void *bp_hook_copy(const struct Block_layout *block, uintptr_t sp, uintptr_t fp);
bool bp_hook_try_retain(const struct Block_layout *block, uintptr_t sp, uintptr_t fp);
void bp_hook_release(const struct Block_layout *block, uintptr_t sp, uintptr_t fp);
void bp_hook_assign(void **field, const void *object, int kind, uintptr_t sp, uintptr_t fp);
void bp_hook_dispose(const void *object, int kind, uintptr_t sp, uintptr_t fp);

/* Runs before a guarded function's first instruction, so it must leave the vector registers alone.
 */
void bp_hook_invoke(const struct Block_layout *first, const struct Block_layout *second,
                    struct bp_guard *guard, uintptr_t sp, uintptr_t fp);
