#include "analyzer/image/arch/registers.h"

#include "preload/arch/x86_64/machine.h"

#include <errno.h>

/* The kernel's struct user_regs_struct. */
/* clang-format off */
enum { R15, R14, R13, R12, RBP, RBX, R11, R10, R9, R8, RAX, RCX, RDX, RSI, RDI, ORIGINAL_RAX, RIP,
       CS, FLAGS, RSP, SS, FS_BASE, GS_BASE, DS, ES, FS, GS, WORDS };
/* clang-format on */

/* The kernel's own results for a call that it is going to restart. */
enum { FIRST_RESTART = 512, RESTART_UNLESS_HANDLED = 514, LAST_RESTART = 516 };
enum { EPOLL_WAIT = 232, EPOLL_PWAIT = 281, EPOLL_PWAIT2 = 441, IO_URING_ENTER = 426 };

static struct bp_registers registers(const struct bp_outside_thread *thread)
{
    static const uint8_t places[] = {RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8,
                                     R9,  R10, R11, R12, R13, R14, R15, RIP};
    struct bp_registers known = {0};
    for (unsigned i = 0; i < G_N_ELEMENTS(places); i++)
        known.value[bp_register_index(&bp_x86_64, i)] = thread->registers[places[i]];
    return known;
}

static struct bp_stopped_call stopped_call(const struct bp_outside_thread *thread)
{
    uint64_t error = -thread->registers[RAX];
    bool was_cut_short = error == EINTR || (error >= FIRST_RESTART && error <= LAST_RESTART);
    return (struct bp_stopped_call){was_cut_short ? (long)thread->registers[ORIGINAL_RAX] : -1,
                                    error == EINTR};
}

static void restart(struct bp_outside_thread *thread, G_GNUC_UNUSED long first_argument)
{
    thread->registers[RAX] = -(uint64_t)RESTART_UNLESS_HANDLED;
}

const struct bp_thread_format bp_x86_64_threads = {
    .machine = &bp_x86_64,
    .register_words = WORDS,
    .vectors_offset = 160,
    .vectors_size = 256,
    .pointer_register = FS_BASE,
    .event_calls = {EPOLL_WAIT, EPOLL_PWAIT, EPOLL_PWAIT2, IO_URING_ENTER},
    .registers = registers,
    .stopped_call = stopped_call,
    .restart = restart,
};
