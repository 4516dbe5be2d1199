/* Included by preload/arch/cpu.h, which says what each of these is. */
#pragma once
#include "preload/arch/x86_64/guard_layout.h"
#include "preload/arch/x86_64/machine.h"
#include <linux/audit.h>

#define bp_own_machine bp_x86_64
#define BP_AUDIT_ARCH AUDIT_ARCH_X86_64
#define BP_LIBUNWIND_ARCH "x86_64"
#define BP_VDSO_CLOCK "__vdso_clock_gettime"
#define BP_PATH_CALLS(X) X(access, 0), X(readlink, 0), X(rename, 0), X(unlink, 0)
#define BP_FRAME_END() ((uintptr_t)__builtin_frame_address(0) + 2 * sizeof(uintptr_t))

enum { BP_LARGEST_PAGE = 4096, BP_JUMP_REACH = INT32_MAX };

BP_INLINE long bp_syscall(long number, long a, long b, long c, long d)
{
    register long fourth __asm__("r10") = d;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(fourth)
                     : "rcx", "r11", "memory");
    return number;
}

/* gcc would pass a 128-bit integer through memory. */
BP_INLINE uint64_t bp_fold_product(uint64_t a, uint64_t b)
{
    uint64_t high;
    __asm__("mul %[b]" : "+a"(a), "=d"(high) : [b] "r"(b) : "cc");
    return a ^ high;
}

BP_INLINE void bp_increment(uint64_t *count)
{
    __asm__("addq $1, %0" : "+m"(*count) : : "cc");
}

BP_INLINE uint64_t bp_cycles(void)
{
    return __builtin_ia32_rdtsc();
}

/* Without one, `rdssp` does nothing. */
BP_INLINE bool bp_has_shadow_stack(void)
{
    uintptr_t pointer = 0;
    __asm__ volatile("rdsspq %0" : "+r"(pointer));
    return pointer != 0;
}

BP_INLINE bool bp_may_divert_returns(void)
{
    return !bp_has_shadow_stack();
}

BP_INLINE uintptr_t bp_without_signature(uintptr_t saved)
{
    return saved;
}

BP_INLINE uintptr_t bp_signed_like(uintptr_t saved, uintptr_t address, uintptr_t frame_end)
{
    (void)saved, (void)frame_end;
    return address;
}
