/* preload/arch/return_stub.h: a way to learn when a call returns. Its return address is replaced by
 * a stub's, so no frame moves and arguments on the stack stay where they are.
 * A stub stands for one return address for ever, and its unwind table says which. So it leads to
 * the right place on any thread, any number of times, whatever longjmp or a coroutine did
 * meanwhile. It calls bp_hook_return, and keeps the stack and every register that can hold a
 * result. */
#pragma once
#include "preload/arch/cpu.h"

extern BP_HIDDEN const char bp_return_stubs[BP_RETURN_STUBS][BP_RETURN_STUB_SIZE];
extern BP_HIDDEN uintptr_t bp_return_targets[BP_RETURN_STUBS];

/* Any other word is given back as it is. */
BP_INLINE uintptr_t bp_address_behind_stub(uintptr_t word)
{
    uintptr_t offset = word - BP_RETURN_STUB_ENTRY - (uintptr_t)bp_return_stubs;
    bool is_stub = bp_unlikely(offset < sizeof bp_return_stubs) && !(offset % BP_RETURN_STUB_SIZE);
    return is_stub ? bp_peek(bp_return_targets[offset / BP_RETURN_STUB_SIZE]) : word;
}

/* What the program put in a frame's return slot. */
BP_INLINE uintptr_t bp_return_address_at(uintptr_t slot)
{
    return bp_address_behind_stub(bp_without_signature(bp_word_at(slot)));
}

BP_INLINE bool bp_return_is_diverted(uintptr_t slot)
{
    return bp_return_address_at(slot) != bp_without_signature(bp_word_at(slot));
}

/* Makes the return through `slot` pass a stub. False if none is left, or none is allowed. */
bool bp_return_divert(uintptr_t slot);

/* Undoes that, given where the callee has saved its return address, and where its frame ends. */
void bp_return_restore(uintptr_t slot, uintptr_t frame_end);

/* The same for every slot in a part of the calling thread's stack, where calls push. */
void bp_returns_restore(struct bp_range stack);
