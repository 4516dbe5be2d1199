#include "analyzer/image/arch/registers.h"

#include "preload/arch/aarch64/instruction.h"
#include "preload/arch/aarch64/machine.h"

#include <errno.h>
#include <string.h>

/* The kernel's struct user_pt_regs, which is in DWARF's order. */
enum { RESULT = 0, CALL_NUMBER = 8, PC = 32, WORDS = 34 };
enum { EPOLL_PWAIT = 22, EPOLL_PWAIT2 = 441, IO_URING_ENTER = 426 };

static struct bp_registers registers(const struct bp_outside_thread *thread)
{
    struct bp_registers known = {0};
    memcpy(known.value, thread->registers, sizeof known.value);
    return known;
}

/* Before a thread stops, the kernel has already moved it back to a call that it will restart. */
static struct bp_stopped_call stopped_call(const struct bp_outside_thread *thread)
{
    bool will_restart = thread->code_around_pc >> 32 == BP_A64_SYSCALL;
    bool has_failed =
        (uint32_t)thread->code_around_pc == BP_A64_SYSCALL && -thread->registers[RESULT] == EINTR;
    return (struct bp_stopped_call){
        will_restart || has_failed ? (long)thread->registers[CALL_NUMBER] : -1, has_failed};
}

static void restart(struct bp_outside_thread *thread, long first_argument)
{
    thread->registers[RESULT] = (uint64_t)first_argument;
    thread->registers[PC] -= BP_A64_SIZE;
    thread->code_around_pc <<= 32;
}

const struct bp_thread_format bp_aarch64_threads = {
    .machine = &bp_aarch64,
    .register_words = WORDS,
    .vectors_size = 512,
    .pointer_note = NT_ARM_TLS,
    .event_calls = {EPOLL_PWAIT, EPOLL_PWAIT2, IO_URING_ENTER, -1},
    .registers = registers,
    .stopped_call = stopped_call,
    .restart = restart,
    .restart_needs_argument = true,
};
