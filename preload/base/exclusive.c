#include "preload/base/exclusive.h"
#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>

enum { UNLOCKED, LOCKED, AWAITED };

struct bp_fork_page bp_fork_page;
static _Alignas(64) char own_stack[512 * 1024];

struct job {
    void (*work)(void *);
    void *argument;
};

static bool is_held_here(void)
{
    return bp_peek(bp_fork_page.owner) == __builtin_thread_pointer();
}

/* glibc's two signals stay open: setuid, and our own leak scan, wait for every thread to answer. */
static void block_signals(uint64_t *previous)
{
    uint64_t all_but_glibc = ~(UINT64_C(3) << (__SIGRTMIN - 1));
    bp_syscall(SYS_rt_sigprocmask, SIG_BLOCK, (long)&all_but_glibc, (long)previous,
               sizeof *previous);
}

static void restore_signals(const uint64_t *previous)
{
    bp_syscall(SYS_rt_sigprocmask, SIG_SETMASK, (long)previous, 0, sizeof *previous);
}

static void lock(void)
{
    if (!is_held_here()) {
        uint32_t expected = UNLOCKED;
        if (!bp_replace(bp_fork_page.lock, expected, LOCKED))
            while (__atomic_exchange_n(&bp_fork_page.lock, AWAITED, __ATOMIC_ACQUIRE) != UNLOCKED)
                bp_syscall(SYS_futex, (long)&bp_fork_page.lock, FUTEX_WAIT_PRIVATE, AWAITED, 0);
        bp_poke(bp_fork_page.owner, __builtin_thread_pointer());
    }
    bp_fork_page.holds++;
}

static void unlock(void)
{
    if (--bp_fork_page.holds)
        return;
    bp_poke(bp_fork_page.owner, NULL);
    if (__atomic_exchange_n(&bp_fork_page.lock, UNLOCKED, __ATOMIC_RELEASE) == AWAITED)
        bp_syscall(SYS_futex, (long)&bp_fork_page.lock, FUTEX_WAKE_PRIVATE, 1, 0);
}

static void run_unnoticed(void *argument)
{
    const struct job *job = argument;
    int host_errno = errno, host_cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &host_cancel_state);
    job->work(job->argument);
    pthread_setcancelstate(host_cancel_state, NULL);
    errno = host_errno;
}

void bp_exclusively(void (*work)(void *), void *argument)
{
    if (is_held_here() && bp_fork_page.inside) {
        work(argument);
        return;
    }
    struct job job = {work, argument};
    uint64_t host_mask;
    block_signals(&host_mask);
    lock();
    bp_fork_page.inside = true;
    bp_call_on_stack(run_unnoticed, &job, own_stack + sizeof own_stack);
    bp_fork_page.inside = false;
    unlock();
    restore_signals(&host_mask);
}

static void without_signals(void (*step)(void))
{
    uint64_t host_mask;
    block_signals(&host_mask);
    step();
    restore_signals(&host_mask);
}

void bp_exclusive_hold(void)
{
    without_signals(lock);
}

void bp_exclusive_let_go(void)
{
    without_signals(unlock);
}
