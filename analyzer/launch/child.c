#include "analyzer/launch/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static sigset_t original_mask;
static bool signals_blocked;

/* Job control stops and continues the whole group, and faults are our own. */
static sigset_t watched_signals(void)
{
    static const int numbers[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,  SIGUSR1, SIGUSR2,
                                  SIGALRM, SIGABRT, SIGPWR,  SIGWINCH, SIGCHLD};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        sigaddset(&set, numbers[i]);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        sigaddset(&set, number);
    return set;
}

/* posix_spawn() would be shorter, but cannot hand on an ignored SIGCHLD, nor run a script that has
 * no #! line. A failure to exec comes back through a pipe that success closes. */
static int start(struct bp_launch *launch, char *const *argv, char *const *environment)
{
    int report[2], cause = 0;
    if (pipe2(report, O_CLOEXEC) != 0)
        return errno;
    struct sigaction on_child, by_default = {.sa_handler = SIG_DFL};
    sigaction(SIGCHLD, &by_default, &on_child);
    launch->pid = fork();
    if (launch->pid == 0) {
        sigaction(SIGCHLD, &on_child, NULL);
        sigprocmask(SIG_SETMASK, &original_mask, NULL);
        execvpe(argv[0], argv, environment);
        _exit(write(report[1], &errno, sizeof errno) < 0);
    }
    if (launch->pid < 0)
        cause = errno;
    close(report[1]);
    if (launch->pid > 0 && read(report[0], &cause, sizeof cause) > 0)
        waitpid(launch->pid, NULL, 0);
    close(report[0]);
    return cause;
}

/* The terminal sends Ctrl-C to the whole foreground group, so the command has it already. A
 * hang-up goes to the session's leader alone. */
static bool command_has_it(const struct bp_launch *launch, const siginfo_t *signal)
{
    bool from_terminal = signal->si_code == SI_KERNEL && signal->si_signo != SIGALRM &&
                         (signal->si_signo != SIGHUP || getsid(0) != getpid());
    if (from_terminal)
        return getpgid(launch->pid) == getpgrp();
    return signal->si_pid == launch->pid; /* it signalled its own group, or its parent */
}

int bp_child_run(struct bp_launch *launch, char *const *argv, char *const *environment)
{
    sigset_t watched = watched_signals();
    sigprocmask(SIG_BLOCK, &watched, &original_mask);
    signals_blocked = true;
    int cause = start(launch, argv, environment);
    while (!cause && waitpid(launch->pid, &launch->wait_status, WNOHANG) == 0) {
        siginfo_t signal;
        int number = sigwaitinfo(&watched, &signal);
        if (number < 0 || number == SIGCHLD)
            continue;
        launch->interrupted |=
            signal.si_pid != launch->pid &&
            (number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT);
        if (!command_has_it(launch, &signal))
            kill(launch->pid, number);
    }
    /* A closed stderr must not end us before the profile is saved and the folder removed. */
    sigaddset(&watched, SIGPIPE);
    sigprocmask(SIG_BLOCK, &watched, NULL);
    return cause;
}

void bp_child_release_signals(void)
{
    if (!signals_blocked)
        return;
    sigset_t watched = watched_signals();
    sigaddset(&watched, SIGPIPE);
    while (sigtimedwait(&watched, NULL, &(struct timespec){0}) > 0)
        continue;
    sigprocmask(SIG_SETMASK, &original_mask, NULL);
    signals_blocked = false;
}
