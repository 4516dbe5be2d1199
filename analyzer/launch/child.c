#include "analyzer/launch/child.h"

#include "analyzer/launch/witness.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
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
 * no #! line. A failure to exec comes back through a socket that success closes. The
 * command waits there for the witness, since a signal that comes before that may come twice. */
static int start(struct bp_launch *launch, struct bp_witness *witness, char *const *argv,
                 char *const *environment)
{
    int report[2], cause = 0;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, report) != 0)
        return errno;
    struct sigaction on_child, by_default = {.sa_handler = SIG_DFL};
    sigaction(SIGCHLD, &by_default, &on_child);
    launch->pid = fork();
    if (launch->pid == 0) {
        close(report[0]);
        recv(report[1], &cause, sizeof cause, 0);
        sigaction(SIGCHLD, &on_child, NULL);
        sigprocmask(SIG_SETMASK, &original_mask, NULL);
        execvpe(argv[0], argv, environment);
        _exit(write(report[1], &errno, sizeof errno) < 0);
    }
    if (launch->pid < 0)
        cause = errno;
    close(report[1]);
    *witness = bp_witness_start(argv);
    shutdown(report[0], SHUT_WR);
    if (launch->pid > 0 && read(report[0], &cause, sizeof cause) > 0)
        waitpid(launch->pid, NULL, 0);
    close(report[0]);
    return cause;
}

/* A terminal's Ctrl-C and a shell's `kill %1` go to the whole group. */
static bool command_has_it(const struct bp_launch *launch, const struct bp_witness *witness,
                           const siginfo_t *signal)
{
    bool was_for_group = bp_witness_also_got(witness, signal->si_signo);
    return (was_for_group && getpgid(launch->pid) == getpgrp()) || signal->si_pid == launch->pid;
}

/* A blocked signal arrives even if it is ignored, as SIGHUP is under nohup. */
static bool asks_us_to_stop(int number)
{
    struct sigaction action;
    return (number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT) &&
           sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN;
}

int bp_child_run(struct bp_launch *launch, char *const *argv, char *const *environment)
{
    sigset_t watched = watched_signals();
    sigprocmask(SIG_BLOCK, &watched, &original_mask);
    signals_blocked = true;
    struct bp_witness witness = {0, -1};
    int signals = signalfd(-1, &watched, SFD_CLOEXEC);
    int cause = signals < 0 ? errno : start(launch, &witness, argv, environment);
    struct pollfd sources[] = {{launch->roster.pipe, POLLIN, 0}, {signals, POLLIN, 0}};
    if (!cause)
        bp_roster_note_launch(&launch->roster, launch->pid, launch->program);
    while (!cause && waitpid(launch->pid, &launch->wait_status, WNOHANG) == 0) {
        poll(sources, G_N_ELEMENTS(sources), -1);
        bp_roster_read(&launch->roster);
        siginfo_t signal;
        int number = sigtimedwait(&watched, &signal, &(struct timespec){0});
        if (number < 0 || number == SIGCHLD)
            continue;
        launch->interrupted |= signal.si_pid != launch->pid && asks_us_to_stop(number);
        if (!command_has_it(launch, &witness, &signal))
            kill(launch->pid, number);
    }
    bp_witness_end(&witness);
    if (signals >= 0)
        close(signals);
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
