/* runtime/arch/spin.h: tells the processor that this thread is waiting for another. */
#pragma once

static inline void blocks_spin_hint(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}
