#include "preload/host/clock.h"
#include "preload/arch/cpu.h"
#include "preload/host/symbols.h"
#include <sys/auxv.h>
#include <sys/syscall.h>

static __typeof__(clock_gettime) *kernels_clock;

void bp_clock_find(void)
{
    const struct link_map *vdso = bp_link_map_at(getauxval(AT_SYSINFO_EHDR));
    bp_poke(kernels_clock, (__typeof__(kernels_clock))bp_symbol_in(vdso, BP_VDSO_CLOCK).start);
}

uint64_t bp_clock_read(clockid_t clock)
{
    struct timespec now = {0};
    if (bp_peek(kernels_clock))
        bp_peek(kernels_clock)(clock, &now);
    else
        bp_syscall(SYS_clock_gettime, clock, (long)&now, 0, 0);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void bp_nap(long nanoseconds)
{
    bp_syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, (long)&(struct timespec){0, nanoseconds},
               0);
}
