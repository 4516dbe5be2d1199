/* Included by preload/arch/cpu.h, which says what each of these is. The instructions for pointer
 * authentication and the guarded control stack are hints: without the feature, they do nothing. */
#pragma once
#include "preload/arch/aarch64/guard_layout.h"
#include "preload/arch/aarch64/machine.h"
#include <linux/audit.h>

#define bp_own_machine bp_aarch64
#define BP_AUDIT_ARCH AUDIT_ARCH_AARCH64
#define BP_LIBUNWIND_ARCH "aarch64"
#define BP_VDSO_CLOCK "__kernel_clock_gettime"
#define BP_PATH_CALLS(X)                                                                           \
    X(faccessat, AT_FDCWD), X(readlinkat, AT_FDCWD), X(renameat, AT_FDCWD), X(unlinkat, AT_FDCWD)

#ifdef __clang__ /* whose __builtin_dwarf_cfa gives the frame pointer */
#define BP_FRAME_END() ((uintptr_t)__builtin_sponentry())
#else
#define BP_FRAME_END() ((uintptr_t)__builtin_dwarf_cfa())
#endif

enum { BP_LARGEST_PAGE = 64 << 10, BP_JUMP_REACH = 128 << 20 };

BP_INLINE long bp_syscall(long number, long a, long b, long c, long d)
{
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b,
                     x2 __asm__("x2") = c, x3 __asm__("x3") = d;
    __asm__ volatile("svc #0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
    return x0;
}

BP_INLINE uint64_t bp_fold_product(uint64_t a, uint64_t b)
{
    return a * b ^ (uint64_t)((unsigned __int128)a * b >> 64);
}

/* A signal makes the store fail. */
BP_INLINE void bp_increment(uint64_t *count)
{
    uint64_t value;
    uint32_t failed;
    __asm__("1: ldxr %0, %2\n"
            "add %0, %0, #1\n"
            "stxr %w1, %0, %2\n"
            "cbnz %w1, 1b"
            : "=&r"(value), "=&r"(failed), "+Q"(*count));
}

/* The counter itself runs at anything from 1 MHz to 1 GHz. */
BP_INLINE uint64_t bp_cycles(void)
{
    uint64_t ticks, ticks_per_second;
    __asm__ volatile("mrs %0, cntvct_el0\nmrs %1, cntfrq_el0"
                     : "=r"(ticks), "=r"(ticks_per_second));
    return ticks * (3000000000 / (ticks_per_second | 1));
}

BP_INLINE uintptr_t bp_without_signature(uintptr_t saved)
{
    register uintptr_t link __asm__("x30") = saved;
    __asm__("hint #7" : "+r"(link)); /* xpaclri */
    return link;
}

/* A return stub's unwind table takes the low 48 bits of a signed address for the address. */
BP_INLINE bool bp_may_divert_returns(void)
{
    register uintptr_t lacks_guarded_stack __asm__("x16") = 1;
    __asm__ volatile("hint #40" : "+r"(lacks_guarded_stack)); /* chkfeat */
    return lacks_guarded_stack &&
           bp_without_signature(bp_address_mask(&bp_aarch64)) == bp_address_mask(&bp_aarch64);
}

BP_INLINE uintptr_t bp_signed_with(bool is_key_b, uintptr_t address, uintptr_t frame_end)
{
    register uintptr_t x17 __asm__("x17") = address, x16 __asm__("x16") = frame_end;
    if (is_key_b)
        __asm__("hint #10" : "+r"(x17) : "r"(x16)); /* pacib1716 */
    else
        __asm__("hint #8" : "+r"(x17) : "r"(x16)); /* pacia1716 */
    return x17;
}

/* A signature is short, so it may be zero, or the same under both keys. */
BP_INLINE uintptr_t bp_signed_like(uintptr_t saved, uintptr_t address, uintptr_t frame_end)
{
    uintptr_t plain = bp_without_signature(saved), result = plain == saved ? address : 0;
    for (int key = 0; key < 2; key++) {
        if (bp_signed_with(key, plain, frame_end) != saved)
            continue;
        uintptr_t alike = bp_signed_with(key, address, frame_end);
        if (result && result != alike)
            return saved;
        result = alike;
    }
    return result ? result : saved;
}
