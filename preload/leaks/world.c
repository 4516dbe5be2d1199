#include "preload/leaks/world.h"
#include "preload/arch/readable.h"
#include "preload/base/exclusive.h"
#include "preload/base/map.h"
#include "preload/base/memory.h"
#include "preload/host/files.h"
#include "preload/host/symbols.h"
#include "preload/host/threads.h"
#include "preload/tallies/state_file.h"
#include <linux/futex.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    STOP_SIGNAL = __SIGRTMIN + 1,
    NAP_NS = 100000,
    NAPS_IF_ASLEEP = 500,
    NAPS_IF_BUSY = 30000,
    PARKING_S = 2
};
enum state { FREE, ASKED, STOPPED, PARKED, UNANSWERED };

/* As the kernel has it: glibc's sigaction refuses this signal. */
struct kernel_action {
    void (*handler)(int, siginfo_t *, void *);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

static struct kernel_action glibc_action;
static bool process_may_go_on;
static struct bp_stopped_thread *threads; /* never freed: an answer may come late */

static void set_state(struct bp_stopped_thread *thread, enum state state)
{
    bp_store(thread->state, state);
    bp_syscall(SYS_futex, (long)&thread->state, FUTEX_WAKE_PRIVATE, INT32_MAX, 0);
}

static void wait_while(struct bp_stopped_thread *thread, enum state state,
                       const struct timespec *limit)
{
    bp_syscall(SYS_futex, (long)&thread->state, FUTEX_WAIT_PRIVATE, state, (long)limit);
}

static void on_stop_signal(int signal, siginfo_t *info, void *context)
{
    if (info->si_code != SI_QUEUE) {
        glibc_action.handler(signal, info, context);
        return;
    }
    struct bp_stopped_thread *thread = info->si_value.sival_ptr;
    uint32_t asked = ASKED;
    bool was_interrupted = bp_call_was_interrupted(context);
    bp_registers_from_signal(context, &thread->registers);
    thread->pointer = (uintptr_t)__builtin_thread_pointer();
    thread->vector_registers = bp_vector_registers_in(context);
    thread->is_asleep =
        was_interrupted ||
        (bp_call_will_restart(context) && !bp_is_own_code(thread->registers.value[BP_REGISTER_PC]));
    bool is_same_sleep = bp_is_same_sleep(&thread->sleep, &thread->registers);
    if (was_interrupted && is_same_sleep)
        bp_call_again(context, thread->sleep.call, thread->sleep.first_argument);
    thread->must_park = was_interrupted && !is_same_sleep;
    if (!bp_replace(thread->state, asked, STOPPED))
        return;
    bp_syscall(SYS_futex, (long)&thread->state, FUTEX_WAKE_PRIVATE, INT32_MAX, 0);
    while (bp_load(thread->state) == STOPPED)
        wait_while(thread, STOPPED, NULL);
    wait_while(thread, PARKED, &(struct timespec){.tv_sec = PARKING_S});
}

/* glibc sets its handler when it makes the first thread. Ours stays, and passes its signals on. */
static bool take_over_signal(void)
{
    struct kernel_action action = {0};
    if (bp_syscall(SYS_rt_sigaction, STOP_SIGNAL, 0, (long)&action, sizeof action.mask) ||
        (uintptr_t)action.handler <= (uintptr_t)SIG_IGN)
        return false;
    if (action.handler == on_stop_signal)
        return true;
    glibc_action = action;
    action.handler = on_stop_signal;
    action.flags |= SA_SIGINFO | SA_RESTART | SA_ONSTACK;
    action.mask = UINT64_MAX;
    return bp_syscall(SYS_rt_sigaction, STOP_SIGNAL, (long)&action, 0, sizeof action.mask) == 0;
}

static void ask(struct bp_stopped_thread *thread)
{
    siginfo_t info = {.si_signo = STOP_SIGNAL, .si_code = SI_QUEUE};
    info.si_value.sival_ptr = thread;
    if (process_may_go_on)
        thread->sleep = bp_thread_sleep("self", thread->id);
    bp_store(thread->state, ASKED);
    if (!take_over_signal() ||
        bp_syscall(SYS_rt_tgsigqueueinfo, getpid(), thread->id, STOP_SIGNAL, (long)&info))
        thread->state = bp_thread_id_exists(thread->id) ? UNANSWERED : FREE;
}

struct round {
    struct bp_map known;
    bool found_new, failed;
};

static void ask_if_new(int id, void *argument)
{
    struct round *round = argument;
    if (id == gettid() || bp_map_get(&round->known, (uint64_t)id))
        return;
    struct bp_stopped_thread *thread = bp_memory_keep(sizeof *thread);
    if (!thread || !bp_map_put(&round->known, (uint64_t)id, true)) {
        round->failed = true;
        return;
    }
    *thread = (struct bp_stopped_thread){
        .id = id, .first_stop_ns = bp_processor_time(id), .next = threads};
    threads = thread;
    round->found_new |= bp_thread_id_exists(id);
    ask(thread);
}

/* Without /proc, these are all that can be found. */
static void ask_known_threads(struct round *round)
{
    for (const struct bp_thread *thread = bp_threads(); thread; thread = thread->next)
        if (thread->id && bp_thread_state(thread) == BP_THREAD_ALIVE)
            ask_if_new(thread->id, round);
}

/* "id (name) S ...", where the name may hold anything. io_uring's workers never run the program. */
static void parse_state(char *line, void *letter)
{
    enum { FIELDS_BEFORE_FLAGS = 7, IS_IO_WORKER = 0x10 };
    const char *name_end = strrchr(line, ')'), *flags = name_end;
    for (int i = 0; flags && i < FIELDS_BEFORE_FLAGS; i++)
        flags = strchr(flags + 1, ' ');
    if (flags && !(strtoul(flags, NULL, 10) & IS_IO_WORKER))
        *(char *)letter = name_end[2];
}

static bool has_left(pid_t id)
{
    const struct bp_thread *thread = bp_threads();
    while (thread && (thread->id != id || bp_thread_state(thread) != BP_THREAD_ALIVE))
        thread = thread->next;
    return !thread;
}

static char kernel_state(pid_t id)
{
    char path[64], letter = 'X';
    (void)snprintf(path, sizeof path, "/proc/self/task/%d/stat", id);
    if (!bp_each_line(path, parse_state, &letter) && access("/proc/self", F_OK) != 0)
        return bp_thread_id_exists(id) && !has_left(id) ? 'R' : 'X';
    return letter;
}

/* qemu-user has a thread of its own, whose code the program cannot even read. */
static bool is_emulators(pid_t id)
{
    uintptr_t pc = has_left(id) ? bp_thread_sleep("self", id).pc : 0;
    return pc && !bp_page_is_readable(pc);
}

/* A thread that is starting, ending or spawning has every signal blocked for a moment. */
static void await_answer(struct bp_stopped_thread *thread)
{
    for (int naps = 0; bp_load(thread->state) == ASKED; naps++) {
        wait_while(thread, ASKED, &(struct timespec){.tv_nsec = NAP_NS});
        char letter = bp_load(thread->state) == ASKED ? kernel_state(thread->id) : 'R';
        uint32_t asked = ASKED;
        if (letter == 'Z' || letter == 'X')
            bp_replace(thread->state, asked, FREE);
        else if (naps > (letter == 'R' || letter == 'D' ? NAPS_IF_BUSY : NAPS_IF_ASLEEP))
            bp_replace(thread->state, asked, UNANSWERED);
    }
    if (thread->state == UNANSWERED && !is_emulators(thread->id))
        bp_state_caveat(BP_CAVEAT_UNSTOPPED_THREAD);
}

/* A thread may start another before it stops, so the list is read until it brings nothing new. */
bool bp_world_stop(bool may_go_on)
{
    struct round round = {0};
    process_may_go_on = may_go_on;
    for (struct bp_stopped_thread *thread = threads; thread; thread = thread->next) {
        bp_map_put(&round.known, (uint64_t)thread->id, true);
        if (thread->state == FREE)
            ask(thread);
    }
    for (struct bp_stopped_thread *thread = threads; thread; thread = thread->next)
        await_answer(thread);
    do {
        round.found_new = false;
        if (!bp_each_numbered_file("/proc/self/task", ask_if_new, &round))
            ask_known_threads(&round);
        for (struct bp_stopped_thread *thread = threads; thread; thread = thread->next)
            await_answer(thread);
    } while (round.found_new && !round.failed);
    bp_map_free(&round.known);
    return !round.failed;
}

void bp_world_each(void (*visit)(const struct bp_stopped_thread *))
{
    for (const struct bp_stopped_thread *thread = threads; thread; thread = thread->next)
        if (thread->state == STOPPED)
            visit(thread);
}

bool bp_world_any(bool (*test)(const struct bp_stopped_thread *))
{
    const struct bp_stopped_thread *thread = threads;
    while (thread && (thread->state != STOPPED || !test(thread)))
        thread = thread->next;
    return thread != NULL;
}

void bp_world_loosen(void)
{
    for (struct bp_stopped_thread *thread = threads; thread; thread = thread->next)
        if (thread->state == STOPPED && !thread->must_park)
            set_state(thread, FREE);
}

void bp_world_resume(void)
{
    for (struct bp_stopped_thread *thread = threads; thread; thread = thread->next)
        if (thread->state == STOPPED)
            set_state(thread, thread->must_park ? PARKED : FREE);
}

void bp_world_wake(void)
{
    for (struct bp_stopped_thread *thread = threads; thread; thread = thread->next)
        set_state(thread, FREE);
    threads = NULL;
}
