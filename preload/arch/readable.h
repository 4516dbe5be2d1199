/* preload/arch/readable.h: asks the kernel whether memory can be read, at a system call a page. */
#pragma once
#include "preload/arch/cpu.h"
#include <errno.h>
#include <sys/syscall.h>

/* rt_sigprocmask reads the new mask before it rejects the operation, and so changes nothing. */
BP_INLINE bool bp_page_is_readable(uintptr_t address)
{
    long page = (long)(address & ~(uintptr_t)(BP_SMALLEST_PAGE - 1));
    return page && bp_syscall(SYS_rt_sigprocmask, -1, page, 0, sizeof(uint64_t)) == -EINVAL;
}

/* `size` is at most a page. */
BP_INLINE bool bp_is_readable(uintptr_t address, size_t size)
{
    uintptr_t last = address + size - 1;
    return bp_page_is_readable(address) &&
           (last / BP_SMALLEST_PAGE == address / BP_SMALLEST_PAGE || bp_page_is_readable(last));
}
