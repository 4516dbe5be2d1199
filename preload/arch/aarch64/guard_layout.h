/* preload/arch/aarch64/guard_layout.h: what the stubs, in C and in assembly, agree on. */
#pragma once

/* The stack that a guard keeps around its first hook, and around its second. */
#define FIRST_HOOK_BYTES 48
#define SECOND_HOOK_BYTES 128

/* Offsets in bp_guard_scratch, where a guard keeps all that it is about to change. */
#define SCRATCH_IS_BUSY 0
#define SCRATCH_LENT 8 /* BP_DEEPEST_HOOK bytes of the thread's own, or NULL */
#define SCRATCH_STUB 16
#define SCRATCH_KEPT 24      /* where the bytes that are in the lent memory came from, or 0 */
#define SCRATCH_REGISTERS 32 /* x0 to x15 */
#define SCRATCH_X18 160
#define SCRATCH_LINK 168
#define SCRATCH_VECTORS 176 /* q0 to q7 */
#define SCRATCH_STACK 304   /* what lay just below the stack pointer, from the top down */
#define SCRATCH_SIZE (SCRATCH_STACK + SECOND_HOOK_BYTES)

/* Offsets in a stub. */
#define STUB_GUARD 0
#define STUB_FUNCTION 72

#define BP_DEEPEST_HOOK 1024 /* more stack than any hook uses */

#define BP_RETURN_STUBS 2048
#define BP_RETURN_STUB_SIZE 16
#define BP_RETURN_STUB_ENTRY 8 /* where its code starts */
