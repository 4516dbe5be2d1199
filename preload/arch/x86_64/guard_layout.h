/* preload/arch/x86_64/guard_layout.h: what the stubs, in C and in assembly, agree on. */
#pragma once

/* Offsets in bp_guard_scratch, where a guard keeps all that it is about to change. */
#define SCRATCH_IS_BUSY 0
#define SCRATCH_LENT 8 /* BP_DEEPEST_HOOK bytes of the thread's own, or NULL */
#define SCRATCH_R11 16
#define SCRATCH_TOP_WORD 24 /* the one that the stub's call overwrites */
#define SCRATCH_RETURN 32
#define SCRATCH_REGISTERS 40
#define SCRATCH_WORDS 104     /* those below the top one */
#define SCRATCH_WORD_COUNT 12 /* bp_hook_invoke_again takes 11 under gcc 14 */
#define SCRATCH_SIZE (SCRATCH_WORDS + 8 * SCRATCH_WORD_COUNT)

/* From the return address of each of a stub's calls back to its guard. */
#define GUARD_BEFORE_RETURN 60
#define GUARD_BEFORE_NESTED_RETURN 102

#define BP_DEEPEST_HOOK 1024 /* more stack than any hook uses */

#define BP_RETURN_STUBS 2048
#define BP_RETURN_STUB_SIZE 32
#define BP_RETURN_STUB_ENTRY 16 /* where its code starts */
