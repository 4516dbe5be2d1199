#include "preload/base/exclusive.h"
#include "preload/base/liberty.h"
#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>

enum { UNLOCKED, LOCKED, AWAITED };
enum { FORK_PATIENCE_NS = 20000000 };

struct bp_fork_page bp_fork_page;
struct bp_liberty bp_liberty;
static _Alignas(64) char own_stack[512 * 1024];

bool bp_is_exclusive(void)
{
    return bp_peek(bp_fork_page.owner) == __builtin_thread_pointer();
}

/* Where no system call is allowed, signals stay open and a wait for the lock is a spin. */
static long call_if_allowed(long number, long a, long b, long c, long d)
{
    return bp_may_count() ? bp_syscall(number, a, b, c, d) : -ENOSYS;
}

/* glibc's two signals stay open: setuid, and our own leak scan, wait for every thread to answer. So
 * does SIGBUS, which comes if the state file is cut short. */
static bool block_signals(uint64_t *previous)
{
    uint64_t most = ~(UINT64_C(3) << (__SIGRTMIN - 1) | UINT64_C(1) << (SIGBUS - 1));
    return call_if_allowed(SYS_rt_sigprocmask, SIG_SETMASK, (long)&most, (long)previous,
                           sizeof *previous) == 0;
}

static void restore_signals(const uint64_t *previous)
{
    bp_syscall(SYS_rt_sigprocmask, SIG_SETMASK, (long)previous, 0, sizeof *previous);
}

static void lock(void)
{
    uint32_t expected = UNLOCKED;
    if (!bp_replace(bp_fork_page.lock, expected, LOCKED))
        while (__atomic_exchange_n(&bp_fork_page.lock, AWAITED, __ATOMIC_ACQUIRE) != UNLOCKED)
            call_if_allowed(SYS_futex, (long)&bp_fork_page.lock, FUTEX_WAIT_PRIVATE, AWAITED, 0);
}

static void unlock(void)
{
    if (__atomic_exchange_n(&bp_fork_page.lock, UNLOCKED, __ATOMIC_RELEASE) == AWAITED)
        call_if_allowed(SYS_futex, (long)&bp_fork_page.lock, FUTEX_WAKE_PRIVATE, 1, 0);
}

int64_t bp_processor_time(pid_t thread)
{
    enum { SCHEDULER_CLOCK_OF_THREAD = 6 }; /* as pthread_getcpuclockid builds it */
    struct timespec used = {0, 0};
    bp_syscall(SYS_clock_gettime, (clockid_t)(~(unsigned)thread << 3 | SCHEDULER_CLOCK_OF_THREAD),
               (long)&used, 0, 0);
    return used.tv_sec * 1000000000 + used.tv_nsec;
}

static pid_t own_id(void)
{
    return (pid_t)bp_syscall(SYS_gettid, 0, 0, 0, 0);
}

/* After our fork handler, fork takes malloc's locks. This thread may hold one, if it is in a signal
 * handler. So a fork that has stopped running is waiting, perhaps for us. */
static bool is_stuck(pid_t forker)
{
    static const struct timespec patience = {0, FORK_PATIENCE_NS};
    int64_t before = bp_processor_time(forker);
    return bp_syscall(SYS_futex, (long)&bp_fork_page.forker, FUTEX_WAIT_PRIVATE, forker,
                      (long)&patience) == -ETIMEDOUT &&
           bp_processor_time(forker) - before < FORK_PATIENCE_NS / 20;
}

static void lock_between_forks(void)
{
    lock();
    for (pid_t forker, stuck = 0;
         (forker = bp_load(bp_fork_page.forker)) && forker != stuck && forker != own_id(); lock()) {
        unlock();
        stuck = is_stuck(forker) ? forker : 0;
    }
}

static void run_unnoticed(void *argument)
{
    const struct bp_job *job = argument;
    int host_errno = errno, host_cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &host_cancel_state);
    job->work(job->argument);
    pthread_setcancelstate(host_cancel_state, NULL);
    errno = host_errno;
}

void bp_exclusively(void (*work)(void *), void *argument)
{
    if (bp_is_exclusive()) {
        work(argument);
        return;
    }
    struct bp_job job = {work, argument};
    uint64_t host_mask;
    bool has_blocked = block_signals(&host_mask);
    lock_between_forks();
    bp_poke(bp_fork_page.owner, __builtin_thread_pointer());
    bp_call_on_stack(run_unnoticed, &job, own_stack + sizeof own_stack);
    bp_poke(bp_fork_page.owner, NULL);
    unlock();
    if (has_blocked)
        restore_signals(&host_mask);
}

static void announce_fork(void *unused)
{
    (void)unused;
    bp_store(bp_fork_page.forker, own_id());
}

void bp_exclusive_hold(void)
{
    if (bp_may_count())
        bp_exclusively(announce_fork, NULL);
}

void bp_exclusive_let_go(void)
{
    bp_store(bp_fork_page.forker, 0);
    call_if_allowed(SYS_futex, (long)&bp_fork_page.forker, FUTEX_WAKE_PRIVATE, INT32_MAX, 0);
}
