#include "runtime/pool/lock.h"

#include "runtime/backoff.h"
#include "runtime/pool.h"

#include <pthread.h>

static uintptr_t owner; /* a pthread_t, which a forked child keeps */

/* Forks under way in a thread that already held the lock. Guarded by the lock. */
static unsigned nested_forks;

/* Other fork handlers run while a fork holds the lock. One may wait for a mutex whose holder is
 * waiting here, so after a tenth of a second or more, waiters do without. */
enum fork_state { NO_FORK, FORKING, FORK_IS_STUCK };
enum { FORK_PATIENCE = 2000 };
static enum fork_state fork_state;

static bool gives_up(unsigned attempt)
{
    enum fork_state state = __atomic_load_n(&fork_state, __ATOMIC_RELAXED);
    return state == FORK_IS_STUCK ||
           (state == FORKING && attempt > FORK_PATIENCE &&
            __atomic_compare_exchange_n(&fork_state, &state, FORK_IS_STUCK, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED));
}

static bool lock(bool may_give_up)
{
    uintptr_t self = (uintptr_t)pthread_self();
    for (unsigned attempt = 0;; attempt++) {
        uintptr_t seen = __atomic_load_n(&owner, __ATOMIC_RELAXED);
        if (seen == 0 && __atomic_compare_exchange_n(&owner, &seen, self, false, __ATOMIC_ACQUIRE,
                                                     __ATOMIC_RELAXED))
            return true;
        if (seen == self || (may_give_up && gives_up(attempt)))
            return false;
        blocks_back_off(attempt);
    }
}

bool pool_lock(void)
{
    return lock(true);
}

void pool_unlock(void)
{
    __atomic_store_n(&owner, 0, __ATOMIC_RELEASE);
}

void pool_before_fork(void)
{
    if (lock(false))
        __atomic_store_n(&fork_state, FORKING, __ATOMIC_RELAXED);
    else
        nested_forks++;
}

void pool_after_fork(void)
{
    if (nested_forks > 0) {
        nested_forks--;
        return;
    }
    __atomic_store_n(&fork_state, NO_FORK, __ATOMIC_RELAXED);
    pool_unlock();
}
