#include "runtime/pool/lock.h"

#include "runtime/backoff.h"
#include "runtime/pool.h"

#include <pthread.h>

static uintptr_t owner; /* a pthread_t, which a forked child keeps */

/* Forks under way in a thread that already held the lock. Guarded by the lock. */
static unsigned nested_forks;

bool pool_lock(void)
{
    uintptr_t self = (uintptr_t)pthread_self();
    for (unsigned attempt = 0;; attempt++) {
        uintptr_t seen = __atomic_load_n(&owner, __ATOMIC_RELAXED);
        if (seen == self)
            return false;
        if (seen == 0 && __atomic_compare_exchange_n(&owner, &seen, self, false, __ATOMIC_ACQUIRE,
                                                     __ATOMIC_RELAXED))
            return true;
        blocks_back_off(attempt);
    }
}

void pool_unlock(void)
{
    __atomic_store_n(&owner, 0, __ATOMIC_RELEASE);
}

void pool_before_fork(void)
{
    if (!pool_lock())
        nested_forks++;
}

void pool_after_fork(void)
{
    if (nested_forks > 0)
        nested_forks--;
    else
        pool_unlock();
}
