#include "preload/arch/return_stub.h"

enum { PROBES = 32 };

uintptr_t bp_return_targets[BP_RETURN_STUBS];

bool bp_return_divert(uintptr_t slot)
{
    uintptr_t target = bp_return_address_at(slot);
    for (size_t probe = 0; probe < PROBES && bp_may_divert_returns(); probe++) {
        size_t index = (target + probe) % BP_RETURN_STUBS;
        uintptr_t held = bp_peek(bp_return_targets[index]);
        if ((!held && bp_replace(bp_return_targets[index], held, target)) || held == target) {
            *(uintptr_t *)slot = (uintptr_t)bp_return_stubs[index] + BP_RETURN_STUB_ENTRY;
            return true;
        }
    }
    return false;
}

void bp_return_restore(uintptr_t slot, uintptr_t frame_end)
{
    if (bp_return_is_diverted(slot))
        *(uintptr_t *)slot =
            bp_signed_like(bp_word_at(slot), bp_return_address_at(slot), frame_end);
}

void bp_returns_restore(struct bp_range stack)
{
    for (uintptr_t slot = bp_round_up(stack.start, sizeof slot); slot < stack.end;
         slot += sizeof slot)
        bp_return_restore(slot, slot + sizeof slot);
}
