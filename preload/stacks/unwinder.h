/* preload/stacks/unwinder.h: libunwind, loaded privately and given an address space of our own.
 * Linking to it would take over the program's exceptions, and its local address space would take
 * the loader's lock and use the program's descriptors. Call exclusively, except to load. */
#pragma once
#include "preload/arch/cpu.h"

bool bp_unwinder_load(void);
bool bp_unwinder_is_loaded(void);

/* The function around `pc`, from .eh_frame. Empty if there is none. */
struct bp_range bp_function_at(uintptr_t pc);

enum bp_unwound { BP_UNWOUND_CALLER, BP_UNWOUND_OUTERMOST, BP_UNWOUND_NO_TABLE };

/* Replaces the registers with the caller's. The program counter is looked up as it stands.
 * `read` may supply the word at an address; when it is NULL or gives false, memory does. */
enum bp_unwound bp_unwinder_step(struct bp_registers *registers,
                                 bool (*read)(uintptr_t address, uintptr_t *word));

/* A step that gives only what a caller can rely on, with the program counter inside its call. False
 * if there is no caller that can be found. */
bool bp_unwinder_step_to_caller(struct bp_registers *registers);
