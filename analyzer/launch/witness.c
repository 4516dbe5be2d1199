#include "analyzer/launch/witness.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* So that pkill and pidof find it when they find the command, and not when they find only us. */
static void take_other_name(char *const *command)
{
    prctl(PR_SET_NAME, "signal-witness");
    if (command[0] > program_invocation_name)
        memset(program_invocation_name, ' ', (size_t)(command[0] - program_invocation_name));
}

static void answer_until_closed(int line)
{
    for (int number; recv(line, &number, sizeof number, 0) > 0;) {
        sigset_t only;
        sigemptyset(&only);
        sigaddset(&only, number);
        bool got = sigtimedwait(&only, NULL, &(struct timespec){0}) == number;
        send(line, &got, sizeof got, MSG_NOSIGNAL);
    }
}

struct bp_witness bp_witness_start(char *const *command)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return (struct bp_witness){0, -1};
    pid_t pid = fork();
    if (pid == 0) {
        sigset_t all;
        sigfillset(&all);
        sigprocmask(SIG_BLOCK, &all, NULL);
        close(ends[0]);
        take_other_name(command);
        answer_until_closed(ends[1]);
        _exit(0);
    }
    close(ends[1]);
    return (struct bp_witness){pid, ends[0]};
}

/* The kernel signals a group's newest member first, so the witness has its own by now. */
bool bp_witness_also_got(const struct bp_witness *witness, int signal)
{
    bool got = false;
    if (witness->pid > 0)
        kill(witness->pid, SIGCONT); /* the group may have been stopped, and only we continued */
    return send(witness->line, &signal, sizeof signal, MSG_NOSIGNAL) > 0 &&
           recv(witness->line, &got, sizeof got, 0) > 0 && got;
}

void bp_witness_end(const struct bp_witness *witness)
{
    if (witness->line >= 0)
        close(witness->line);
    if (witness->pid > 0 && kill(witness->pid, SIGKILL) == 0)
        waitpid(witness->pid, NULL, 0);
}
