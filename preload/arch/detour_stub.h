/* preload/arch/detour_stub.h: the code that a detoured function jumps to. It leads to the
 * replacement, and holds the instructions that the jump displaced, and a jump back. Each
 * processor's folder implements it. */
#pragma once
#include "preload/arch/code.h"

struct bp_stub {
    uint8_t code[112];
    uintptr_t patch;  /* where the jump goes in the function */
    uintptr_t resume; /* the displaced instructions; 0 if moving them is unsafe */
};

void bp_stub_write(struct bp_stub *stub, const struct bp_detour *detour,
                   const struct bp_loaded_module *module, bp_function_finder *function_at);

/* Overwrites the code at `place`, which must be writable, with a jump to the stub. */
void bp_stub_connect(const struct bp_stub *stub, uintptr_t place);

/* The next exit_group system call in `code`, or 0. A jump there replaces one whole instruction. */
uintptr_t bp_find_exit_call(struct bp_range code);
void bp_exit_stub_write(struct bp_stub *stub, void (*replacement)(int status));
