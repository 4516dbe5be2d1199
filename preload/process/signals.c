#include "preload/process/signals.h"
#include "preload/base/exclusive.h"
#include "preload/escapes/crash.h"
#include "preload/host/symbols.h"
#include "preload/process/finish.h"
#include "preload/tallies/recording.h"
#include "preload/tallies/state_file.h"
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    CRASHES = 1 << SIGSEGV | 1 << SIGBUS | 1 << SIGILL | 1 << SIGFPE | 1 << SIGTRAP | 1 << SIGABRT,
    REQUESTS_TO_END = 1 << SIGTERM | 1 << SIGINT | 1 << SIGHUP,
};

static struct sigaction programs[SIGSYS + 1]; /* what the program believes is set */
static bool is_watching;

static bool is_watched(int number)
{
    /* The kernel spares a namespace's first process those, unless it has a handler. */
    uint32_t watched = CRASHES | (bp_fork_page.pid == 1 ? 0 : REQUESTS_TO_END);
    return bp_load(is_watching) && number > 0 && number <= SIGSYS && watched >> number & 1;
}

static void explain(void *context)
{
    bp_process_ensure_recording();
    bp_explain_crash(context);
}

/* The same signal comes again, as it was, once this handler returns. */
static void die_of(int number, siginfo_t *info, ucontext_t *context)
{
    if (CRASHES >> number & 1)
        bp_finish(BP_ENDING_SIGNAL, number);
    else if (getpid() != 1)
        bp_finish_stopped(number, context);
    BP_NEXT(sigaction)(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigdelset(&context->uc_sigmask, number); /* sigsuspend and its kin would block it again */
    bp_syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), number, (long)info);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    const struct sigaction *action = &programs[number];
    if (number == SIGBUS && info->si_code > 0 && bp_state_survive_fault((uintptr_t)info->si_addr))
        return;
    if (CRASHES >> number & 1 && info->si_code > 0 && bp_fork_page.pid == getpid())
        bp_exclusively(explain, context);
    if (action->sa_handler == SIG_DFL)
        die_of(number, info, context);
    else
        action->sa_sigaction(number, info, context);
}

/* An ignored signal must stay ignored across exec, and a vfork child must not change our table. */
static void stand_in_front(int number)
{
    struct sigaction action;
    if (bp_fork_page.pid != getpid() || BP_NEXT(sigaction)(number, NULL, &action) != 0 ||
        action.sa_handler == SIG_IGN || action.sa_sigaction == on_signal ||
        (action.sa_handler != SIG_DFL && !(CRASHES >> number & 1)))
        return;
    programs[number] = action;
    if (action.sa_handler == SIG_DFL) {
        action.sa_flags = SA_ONSTACK | SA_RESTART;
        sigfillset(&action.sa_mask);
    }
    action.sa_flags |= SA_SIGINFO;
    action.sa_sigaction = on_signal;
    BP_NEXT(sigaction)(number, &action, NULL);
}

void bp_signals_watch(void)
{
    bp_store(is_watching, true);
    for (int number = 1; number <= SIGSYS; number++)
        if (is_watched(number))
            stand_in_front(number);
}

bool bp_signals_stop_watching(void)
{
    for (int number = 1; number <= SIGSYS; number++) {
        struct sigaction action;
        if (is_watched(number) && BP_NEXT(sigaction)(number, NULL, &action) == 0 &&
            action.sa_sigaction == on_signal)
            BP_NEXT(sigaction)(number, &programs[number], NULL);
    }
    return __atomic_exchange_n(&is_watching, false, __ATOMIC_ACQ_REL);
}

BP_EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    int result = BP_NEXT(sigaction)(number, action, old);
    if (result != 0 || !is_watched(number))
        return result;
    if (old && old->sa_sigaction == on_signal)
        *old = programs[number];
    if (action)
        stand_in_front(number);
    return result;
}

static sighandler_t set_handler(sighandler_t (*set)(int, sighandler_t), int number,
                                sighandler_t handler)
{
    sighandler_t old = set(number, handler);
    if (old == SIG_ERR || !is_watched(number))
        return old;
    if ((void *)old == (void *)on_signal)
        old = programs[number].sa_handler;
    stand_in_front(number);
    return old;
}

#define HANDLER_SETTER(name)                                                                       \
    BP_EXPORT sighandler_t name(int number, sighandler_t handler)                                  \
    {                                                                                              \
        return set_handler(BP_NEXT(name), number, handler);                                        \
    }

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
sighandler_t bsd_signal(int number, sighandler_t handler);
HANDLER_SETTER(signal)
HANDLER_SETTER(bsd_signal)
HANDLER_SETTER(sysv_signal)
HANDLER_SETTER(__sysv_signal)
HANDLER_SETTER(sigset)
