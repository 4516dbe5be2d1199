#include "runtime/backoff.h"

#include "runtime/arch/spin.h"

#include <errno.h>
#include <sched.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { SPINS = 64, YIELDS = 16, SLEEP_NANOSECONDS = 50000 };

void blocks_back_off(unsigned attempt)
{
    if (attempt < SPINS) {
        blocks_spin_hint();
        return;
    }
    int host_errno = errno;
    if (attempt < SPINS + YIELDS)
        sched_yield();
    else /* a yield never lets a thread of lower priority run */
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = SLEEP_NANOSECONDS}, NULL);
    errno = host_errno;
}
