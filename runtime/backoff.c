#include "runtime/backoff.h"

#include "runtime/arch/spin.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { SPINS = 128, SLEEP_NANOSECONDS = 10000 };

/* A yield never lets a thread of lower priority run, and every sandbox with threads has futex. */
void blocks_back_off(unsigned attempt)
{
    if (attempt < SPINS) {
        blocks_spin_hint();
        return;
    }
    int host_errno = errno, never_woken = 0;
    syscall(SYS_futex, &never_woken, FUTEX_WAIT_PRIVATE, never_woken,
            &(struct timespec){.tv_nsec = SLEEP_NANOSECONDS});
    errno = host_errno;
}
