#include "analyzer/image/arch/registers.h"

#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/syscall.h>

/* The kernel's own results for a call that it is going to restart. */
enum { FIRST_RESTART = 512, RESTART_UNLESS_HANDLED = 514, LAST_RESTART = 516 };

struct bp_registers bp_registers_of(const struct bp_outside_thread *thread)
{
    const struct user_regs_struct *r = &thread->registers;
    return (struct bp_registers){.value = {r->rax, r->rdx, r->rcx, r->rbx, r->rsi, r->rdi, r->rbp,
                                           0, r->r8, r->r9, r->r10, r->r11, r->r12, r->r13, r->r14,
                                           r->r15, [BP_REGISTER_SP] = r->rsp, r->rip}};
}

/* -1 unless the stop cut it short. */
static long sleeping_call(const struct bp_outside_thread *thread)
{
    unsigned long long error = -thread->registers.rax;
    return error == EINTR || (error >= FIRST_RESTART && error <= LAST_RESTART)
               ? (long)thread->registers.orig_rax
               : -1;
}

struct bp_image_thread bp_thread_of(const struct bp_outside_thread *thread)
{
    struct bp_image_thread known = {.id = thread->id,
                                    .pointer = thread->registers.fs_base,
                                    .is_asleep = sleeping_call(thread) >= 0};
    memcpy(known.vectors, thread->vectors.xmm_space, sizeof thread->vectors.xmm_space);
    return known;
}

bool bp_waits_for_events(const struct bp_outside_thread *thread)
{
    long call = sleeping_call(thread);
    return call == SYS_epoll_wait || call == SYS_epoll_pwait || call == SYS_epoll_pwait2 ||
           call == SYS_io_uring_enter;
}

/* A close that was cut short has closed the descriptor. */
bool bp_restart_failed_call(struct bp_outside_thread *thread)
{
    long call = sleeping_call(thread);
    if (call < 0 || call == SYS_close || -thread->registers.rax != EINTR)
        return false;
    thread->registers.rax = -(unsigned long long)RESTART_UNLESS_HANDLED;
    return true;
}
