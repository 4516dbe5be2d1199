/* preload/arch/cpu.h: the processor that this is built for: its registers, system calls and clock.
 * Its folder implements these. Nothing here calls libc or touches errno or a vector register. */
#pragma once
#include "preload/arch/machine.h"
#include <ucontext.h>

BP_INLINE long bp_syscall(long number, long a, long b, long c, long d);

/* Both halves of the full product, combined. */
BP_INLINE uint64_t bp_fold_product(uint64_t a, uint64_t b);

/* In one step as far as this thread's signal handlers can tell. */
BP_INLINE void bp_increment(uint64_t *count);

/* Counts at a few GHz. */
BP_INLINE uint64_t bp_cycles(void);

/* Not if the processor checks this thread's return addresses against a shadow stack. */
BP_INLINE bool bp_may_divert_returns(void);

/* A function may sign its return address while that is saved. These take the signature off; and
 * give `address` in the form that `saved` has, in a frame that ends at `frame_end`, or `saved`
 * itself if that form is in doubt. */
BP_INLINE uintptr_t bp_without_signature(uintptr_t saved);
BP_INLINE uintptr_t bp_signed_like(uintptr_t saved, uintptr_t address, uintptr_t frame_end);

/* The folder also defines these:
 *   bp_own_machine
 *   BP_LARGEST_PAGE    that a kernel may use
 *   BP_JUMP_REACH      of a relative jump
 *   BP_FRAME_END()     the stack pointer of the current function's caller
 *   BP_PATH_CALLS(X)   the system calls by which libc tests, reads a link, renames and unlinks
 *   BP_AUDIT_ARCH, BP_LIBUNWIND_ARCH, BP_VDSO_CLOCK */
#if defined(__x86_64__)
#include "preload/arch/x86_64/cpu.h"
#elif defined(__aarch64__)
#include "preload/arch/aarch64/cpu.h"
#else
#error "blockprof supports only x86-64 and aarch64"
#endif

/* Stores the callee-saved registers, and the caller's own stack pointer and address. */
void bp_capture_registers(struct bp_registers *registers);
void bp_registers_from_signal(const ucontext_t *context, struct bp_registers *registers);
struct bp_range bp_vector_registers_in(const ucontext_t *context);

/* Whether a signal cut a system call short, and whether one will start when the handler returns. */
bool bp_call_was_interrupted(const ucontext_t *context);
bool bp_call_will_restart(const ucontext_t *context);
void bp_call_again(ucontext_t *context, long number, long first_argument);

bool bp_follows_call_through(uintptr_t return_address, uint8_t offset); /* from a register */

/* Whether a jump to an impossible address, if there is one at `pc`, faults before it is taken. */
bool bp_is_faulting_branch(uintptr_t pc);

/* Calls `function` on another stack, and keeps the vector registers that carry arguments. */
void bp_call_on_stack(void (*function)(void *), void *argument, void *stack_top);
