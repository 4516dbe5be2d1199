/* preload/arch/x86_64/stub.h: the code that a detoured function jumps to. It leads to the guard or
 * the replacement, and holds the instructions that the jump displaced, and a jump back. */
#pragma once
#include "preload/arch/code.h"

enum { BP_JUMP_SIZE = 5, BP_SHORT_JUMP_SIZE = 2 };

struct bp_stub {
    void *guard; /* right before the code, where bp_guard_entry looks for it */
    uint8_t code[88];
    struct bp_range patch; /* what may be overwritten in the function; empty if that is unsafe */
    uintptr_t resume;      /* the displaced instructions */
    uintptr_t relay; /* if the patch has room only for a short jump, where the long one goes */
};

/* Makes room for `size` bytes. Padding up to `room_end` may be part of them. */
bool bp_stub_write(struct bp_stub *stub, const struct bp_detour *detour, size_t size,
                   uintptr_t room_end, const struct bp_stub *guard_entry);

/* Makes `stub` the one that leads to bp_guard_entry, for all of a module's guards. */
void bp_stub_write_guard_entry(struct bp_stub *stub);

/* Overwrites the function's code, which must be writable. */
void bp_stub_connect(const struct bp_stub *stub);
