/* analyzer/base/huge_pages.h: for large tables, which cost less to fill than to fault in by the
 * page. */
#pragma once
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* For memory that is about to be filled from its start. Returns it; it may be NULL. */
static inline void *bp_in_huge_pages(void *memory, size_t size)
{
    enum { LEAST_SIZE = 4 << 20 };
    if (memory && size >= LEAST_SIZE) {
        size_t skew = (uintptr_t)memory % (size_t)getpagesize();
        madvise((char *)memory - skew, size + skew, MADV_HUGEPAGE);
    }
    return memory;
}
