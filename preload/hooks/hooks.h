/* preload/hooks/hooks.h: what the entries in arch/ call. `sp` points at the return address into the
 * program, and `fp` is the program's frame pointer. */
#pragma once
#include "preload/guards/guards.h"
#include "runtime/abi.h"
#include <unwind.h>

void *bp_hook_copy(const struct Block_layout *block, uintptr_t sp, uintptr_t fp);
bool bp_hook_try_retain(const struct Block_layout *block, uintptr_t sp, uintptr_t fp);
void bp_hook_release(const struct Block_layout *block, uintptr_t sp, uintptr_t fp);
void bp_hook_assign(void **field, const void *object, int kind, uintptr_t sp, uintptr_t fp);
void bp_hook_dispose(const void *object, int kind, uintptr_t sp, uintptr_t fp);

/* These run before a guarded function's first instruction, so they leave the vector registers
 * alone. The first two deal with what is routine, and return false for the rest. A guard keeps only
 * a little of the stack around them: the first has no frame, and the second only one. */
bool bp_hook_invoke_heap(const struct Block_layout *first, const struct Block_layout *second,
                         const struct bp_guard *guard, uintptr_t sp);
bool bp_hook_invoke_again(const struct Block_layout *first, const struct Block_layout *second,
                          const struct bp_guard *guard, uintptr_t sp, uintptr_t fp);
void bp_hook_invoke(const struct Block_layout *first, const struct Block_layout *second,
                    struct bp_guard *guard, uintptr_t sp, uintptr_t fp);

/* For a diverted return, through `slot`; and for an exception that has come to one. The first
 * leaves the vector registers alone, which may hold a result. */
void bp_hook_return(uintptr_t slot);
_Unwind_Reason_Code bp_hook_unwind(int version, _Unwind_Action action, uint64_t language,
                                   struct _Unwind_Exception *exception,
                                   struct _Unwind_Context *frame);
