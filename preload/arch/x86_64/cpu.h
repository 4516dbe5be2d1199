/* preload/arch/x86_64/cpu.h: the processor's registers, system calls and clock.
 * Nothing here calls libc or touches errno or a vector register. */
#pragma once
#include "preload/arch/x86_64/guard_layout.h"
#include "preload/common/hints.h"
#include <linux/audit.h>
#include <ucontext.h>

#define BP_AUDIT_ARCH AUDIT_ARCH_X86_64
#define BP_LIBUNWIND_ARCH "x86_64"
#define BP_VDSO_CLOCK "__vdso_clock_gettime"

enum {
    BP_PAGE = 4096,
    BP_RED_ZONE = 128,
    BP_ADDRESS_BITS = 47,
    BP_TLS_VECTOR = 8, /* from the thread pointer, to the list of each module's variables */
    /* In DWARF's numbering, which libunwind shares. */
    BP_REGISTER_FP = 6,
    BP_REGISTER_SP = 7,
    BP_REGISTER_PC = 16,
    BP_REGISTER_COUNT = 17,
    BP_VECTOR_WORDS = 32,
    BP_CALLEE_SAVED = 1 << 3 | 1 << 6 | 0xf << 12,
};

struct bp_registers {
    uintptr_t value[BP_REGISTER_COUNT];
};

/* Stores the callee-saved registers, and the caller's own stack pointer and address. */
void bp_capture_registers(struct bp_registers *registers);
void bp_registers_from_signal(const ucontext_t *context, struct bp_registers *registers);
struct bp_range bp_vector_registers_in(const ucontext_t *context);

BP_INLINE uintptr_t bp_argument_register(const struct bp_registers *registers, unsigned index)
{
    enum { RSI = 4, RDI = 5 };
    return registers->value[index ? RSI : RDI];
}

/* For the registers of a frame that is making a call. */
BP_INLINE uintptr_t bp_return_address_place(const struct bp_registers *caller)
{
    return caller->value[BP_REGISTER_SP] - sizeof(uintptr_t);
}

/* Leaves only what a caller can rely on. */
BP_INLINE void bp_registers_after_call(struct bp_registers *registers)
{
    for (unsigned i = 0; i < BP_REGISTER_PC; i++)
        if (i != BP_REGISTER_SP && !(BP_CALLEE_SAVED >> i & 1))
            registers->value[i] = 0;
}

/* Whether a signal cut a system call short, and whether one will start when the handler returns. */
bool bp_call_was_interrupted(const ucontext_t *context);
bool bp_call_will_restart(const ucontext_t *context);
void bp_call_again(ucontext_t *context, long number);

bool bp_follows_call_through(uintptr_t return_address, uint8_t offset); /* from a register */
bool bp_is_indirect_branch(uintptr_t pc);

/* Calls `function` on another stack, and keeps the vector registers that carry arguments. */
void bp_call_on_stack(void (*function)(void *), void *argument, void *stack_top);

BP_INLINE long bp_syscall(long number, long a, long b, long c, long d)
{
    register long fourth __asm__("r10") = d;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(fourth)
                     : "rcx", "r11", "memory");
    return number;
}

/* Both halves of the full product, combined. gcc would pass a 128-bit integer through memory. */
BP_INLINE uint64_t bp_fold_product(uint64_t a, uint64_t b)
{
    uint64_t high;
    __asm__("mul %[b]" : "+a"(a), "=d"(high) : [b] "r"(b) : "cc");
    return a ^ high;
}

/* In one step as far as this thread's signal handlers can tell. */
BP_INLINE void bp_increment(uint64_t *count)
{
    __asm__("addq $1, %0" : "+m"(*count) : : "cc");
}

/* Counts at a few GHz. */
BP_INLINE uint64_t bp_cycles(void)
{
    return __builtin_ia32_rdtsc();
}

/* Whether the processor checks this thread's return addresses. Otherwise `rdssp` does nothing. */
BP_INLINE bool bp_has_shadow_stack(void)
{
    uintptr_t pointer = 0;
    __asm__ volatile("rdsspq %0" : "+r"(pointer));
    return pointer != 0;
}
