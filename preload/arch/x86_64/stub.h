/* preload/arch/x86_64/stub.h: the code that a detoured function jumps to. It leads to the
 * replacement, and holds the instructions that the jump displaced, and a jump back. */
#pragma once
#include "preload/arch/code.h"

enum { BP_JUMP_SIZE = 5 };

struct bp_stub {
    uint8_t code[112];
    uintptr_t patch;  /* where the jump goes in the function */
    uintptr_t resume; /* the displaced instructions; 0 if moving them is unsafe */
};

/* Padding up to `room_end` may give room for the jump too. */
void bp_stub_write(struct bp_stub *stub, const struct bp_detour *detour, uintptr_t room_end);

/* Overwrites the function's code, which must be writable. */
void bp_stub_connect(const struct bp_stub *stub);
