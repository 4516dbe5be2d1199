#include "analyzer/image/hold.h"

#include "analyzer/base/processes.h"
#include "analyzer/image/arch/registers.h"
#include "preload/host/sleep.h"

#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_US = 1000000, NAP_US = 20, MOST_NUDGES = 200 };

enum tracee_state { RUNNING, STOPPED, STOPPED_BY_SIGNAL, GONE };

struct tracee {
    struct bp_outside_thread thread;
    enum tracee_state state;
    struct bp_sleep sleep; /* just before it was stopped, if a restart needs that */
};

struct tracing {
    const struct bp_hold *hold;
    GArray *tracees;
    GHashTable *known;
    int refusal; /* an errno, for a thread that is still there */
    bool has_worked;
};

#define EACH_TRACEE(tracee, tracing)                                                               \
    for (struct tracee * (tracee) = (struct tracee *)(tracing)->tracees->data;                     \
         (tracee) &&                                                                               \
         (tracee) < (struct tracee *)(tracing)->tracees->data + (tracing)->tracees->len;           \
         (tracee)++)

static bool has_ended(pid_t pid, pid_t id)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/stat", pid, id), *line = NULL;
    const char *name_end = g_file_get_contents(path, &line, NULL, NULL) ? strrchr(line, ')') : NULL;
    return !name_end || name_end[2] == 'Z' || name_end[2] == 'X';
}

static void interrupt(const struct tracing *tracing, struct tracee *tracee)
{
    g_autofree char *process = g_strdup_printf("%d", tracing->hold->pid);
    if (tracee->thread.format->restart_needs_argument)
        tracee->sleep = bp_thread_sleep(process, tracee->thread.id);
    ptrace(PTRACE_INTERRUPT, tracee->thread.id, 0, 0);
}

/* Returns whether there were any. */
static bool seize_new_threads(struct tracing *tracing)
{
    g_autoptr(GArray) ids = bp_process_threads(tracing->hold->pid);
    guint before = tracing->tracees->len;
    for (guint i = 0; i < ids->len && !tracing->refusal; i++) {
        struct tracee tracee = {.thread.id = g_array_index(ids, pid_t, i),
                                .thread.format = bp_thread_format_of(bp_own_machine.elf_number)};
        if (!g_hash_table_add(tracing->known, GINT_TO_POINTER(tracee.thread.id)))
            continue;
        if (ptrace(PTRACE_SEIZE, tracee.thread.id, 0, 0) == 0) {
            interrupt(tracing, &tracee);
            g_array_append_val(tracing->tracees, tracee);
            continue;
        }
        int cause = errno;
        if (!has_ended(tracing->hold->pid, tracee.thread.id))
            tracing->refusal = cause;
    }
    return tracing->tracees->len > before;
}

static void read_register_set(struct bp_outside_thread *thread, unsigned type)
{
    uint64_t words[2 * BP_MOST_VECTOR_WORDS];
    struct iovec set = {words, sizeof words};
    if (type && ptrace(PTRACE_GETREGSET, thread->id, (uintptr_t)type, &set) == 0)
        bp_thread_add_registers(thread, type, words, set.iov_len);
}

/* A stop makes a few system calls fail, where it restarts the others: see signal(7). A close that
 * was cut short has closed the descriptor. */
static void restart_failed_call(struct tracee *tracee, const struct bp_registers *registers)
{
    struct bp_outside_thread *thread = &tracee->thread;
    struct bp_stopped_call call = thread->format->stopped_call(thread);
    bool is_same_sleep = bp_is_same_sleep(&tracee->sleep, registers);
    if (call.number < 0 || !call.has_failed || call.number == SYS_close ||
        (thread->format->restart_needs_argument && !is_same_sleep))
        return;
    thread->format->restart(thread, tracee->sleep.first_argument);
    ptrace(PTRACE_SETREGSET, thread->id, NT_PRSTATUS,
           &(struct iovec){thread->registers, thread->format->register_words * sizeof(uint64_t)});
}

static void read_registers(struct tracee *tracee)
{
    struct bp_outside_thread *thread = &tracee->thread;
    read_register_set(thread, NT_PRSTATUS);
    read_register_set(thread, NT_FPREGSET);
    read_register_set(thread, thread->format->pointer_note);
    struct bp_registers registers = thread->format->registers(thread);
    thread->code_around_pc = (uint64_t)ptrace(
        PTRACE_PEEKTEXT, thread->id, registers.value[BP_REGISTER_PC] - BP_CODE_BEFORE_PC, 0);
    restart_failed_call(tracee, &registers);
}

/* A signal that comes first is passed on. It is not taken off the thread meanwhile, so that it
 * would be delivered even if we were killed. */
static void look_for_stop(struct tracee *tracee)
{
    pid_t id = tracee->thread.id;
    siginfo_t info = {0};
    if (waitid(P_PID, (id_t)id, &info, WSTOPPED | WEXITED | WNOHANG | WNOWAIT | __WALL) != 0 ||
        (info.si_pid && info.si_code != CLD_TRAPPED)) {
        tracee->state = GONE;
    } else if (info.si_pid && info.si_status >> 8 != PTRACE_EVENT_STOP) {
        ptrace(PTRACE_INTERRUPT, id, 0, 0);
        ptrace(PTRACE_CONT, id, 0, info.si_status);
    } else if (info.si_pid) {
        tracee->state = (info.si_status & 0xff) == SIGTRAP ? STOPPED : STOPPED_BY_SIGNAL;
        read_registers(tracee);
    }
}

/* Returns false if some thread has not stopped in time, as in a wait that cannot be cut short. */
static bool await_stops(struct tracing *tracing)
{
    for (int64_t deadline_us = g_get_monotonic_time() + PATIENCE_US;; g_usleep(NAP_US)) {
        bool any_running = false;
        EACH_TRACEE(tracee, tracing)
        {
            if (tracee->state == RUNNING)
                look_for_stop(tracee);
            any_running |= tracee->state == RUNNING;
        }
        if (!any_running || g_get_monotonic_time() > deadline_us)
            return !any_running;
    }
}

static bool is_in_delicate_code(const struct tracing *tracing, const struct tracee *tracee)
{
    GArray *ranges = tracing->hold->delicate_code;
    uintptr_t pc = tracee->thread.format->registers(&tracee->thread).value[BP_REGISTER_PC];
    for (guint i = 0; i < ranges->len; i++) {
        if (bp_within(&g_array_index(ranges, struct bp_range, i), pc))
            return !bp_thread_of(&tracee->thread).is_asleep;
    }
    return false;
}

/* Lets those in delicate code run a moment longer. Returns whether there were any. */
static bool nudge(struct tracing *tracing)
{
    bool any = false;
    EACH_TRACEE(tracee, tracing)
    {
        if (tracee->state == STOPPED && is_in_delicate_code(tracing, tracee)) {
            ptrace(PTRACE_CONT, tracee->thread.id, 0, 0);
            tracee->state = RUNNING;
            any = true;
        }
    }
    if (any)
        g_usleep(NAP_US);
    EACH_TRACEE(tracee, tracing)
    {
        if (tracee->state == RUNNING)
            interrupt(tracing, tracee);
    }
    return any;
}

static void *trace(void *argument)
{
    struct tracing *tracing = argument;
    bool has_all = true;
    for (int nudges = 0;
         has_all && !tracing->refusal &&
         (seize_new_threads(tracing) || (nudges++ < MOST_NUDGES && nudge(tracing)));)
        has_all = await_stops(tracing);
    g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(struct bp_outside_thread));
    EACH_TRACEE(tracee, tracing)
    {
        if (tracee->state == STOPPED || tracee->state == STOPPED_BY_SIGNAL)
            g_array_append_val(threads, tracee->thread);
    }
    tracing->has_worked = threads->len && !tracing->refusal;
    if (tracing->has_worked)
        tracing->hold->work(tracing->hold->context, threads, has_all);
    EACH_TRACEE(tracee, tracing)
    ptrace(PTRACE_DETACH, tracee->thread.id, 0, 0);
    return NULL;
}

static void explain_refusal(pid_t pid, int cause, struct bp_error *err)
{
    g_autofree char *scope = NULL;
    g_file_get_contents("/proc/sys/kernel/yama/ptrace_scope", &scope, NULL, NULL);
    long tracer = bp_process_status(pid, "TracerPid");
    if (tracer > 0) {
        bp_fail(err, "cannot stop process %d: process %ld is already tracing it", pid, tracer);
        bp_error_mend(err, "detach that debugger, or give blockprof a core file from it");
    } else if (geteuid() != 0 && bp_process_status(pid, "Uid") != (long)geteuid()) {
        bp_fail(err, "cannot stop process %d: it is another user's", pid);
        bp_error_mend(err, "run blockprof as that user, or with sudo");
    } else if (scope && *scope != '0' && (geteuid() != 0 || *scope == '3')) {
        bp_fail(err, "cannot stop process %d: kernel.yama.ptrace_scope is %c", pid, *scope);
        bp_error_mend(err,
                      *scope == '3' ? "give blockprof a core file" : "run blockprof with sudo");
    } else {
        bp_fail(err, "cannot stop process %d: ptrace was refused (%s)", pid, g_strerror(cause));
        bp_error_mend(err, "use sudo, or in a container add the capability SYS_PTRACE");
    }
}

bool bp_hold_process(const struct bp_hold *hold, struct bp_error *err)
{
    g_autoptr(GArray) tracees = g_array_new(FALSE, FALSE, sizeof(struct tracee));
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    struct tracing tracing = {.hold = hold, .tracees = tracees, .known = known};
    /* Ctrl-Z would leave the process held for as long as we are. */
    sigset_t suspension, before;
    sigemptyset(&suspension);
    sigaddset(&suspension, SIGTSTP);
    pthread_sigmask(SIG_BLOCK, &suspension, &before);
    g_thread_join(g_thread_new("tracer", trace, &tracing));
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (tracing.refusal)
        explain_refusal(hold->pid, tracing.refusal, err);
    else if (!tracing.has_worked && tracees->len && !has_ended(hold->pid, hold->pid))
        bp_fail(err, "process %d did not stop: it is waiting in the kernel", hold->pid);
    else if (!tracing.has_worked)
        bp_fail(err, "no process %d is running", hold->pid);
    return tracing.has_worked;
}
