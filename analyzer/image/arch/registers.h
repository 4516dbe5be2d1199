/* analyzer/image/arch/registers.h: a stopped thread's registers, as ptrace and core files have
 * them. Each processor has a file that reads them, whichever processor this is built for. */
#pragma once
#include "analyzer/image/outside_image.h"

/* The system call that a thread was stopped in. */
struct bp_stopped_call {
    long number;     /* -1 if there is none */
    bool has_failed; /* with EINTR, where most are restarted */
};

struct bp_thread_format {
    const struct bp_machine *machine;
    size_t register_words;               /* in NT_PRSTATUS */
    size_t vectors_offset, vectors_size; /* in NT_FPREGSET */
    unsigned pointer_note;               /* that has the thread pointer, or 0 if a register does */
    unsigned pointer_register;
    long event_calls[4]; /* of epoll and io_uring, whose events carry pointers */

    struct bp_registers (*registers)(const struct bp_outside_thread *);
    struct bp_stopped_call (*stopped_call)(const struct bp_outside_thread *);
    /* Changes the registers so that a call which has failed is made again. */
    void (*restart)(struct bp_outside_thread *, long first_argument);
    bool restart_needs_argument; /* the call's result has overwritten it */
};

extern const struct bp_thread_format bp_x86_64_threads, bp_aarch64_threads;

/* By the machine's number in an ELF header. NULL for one that is not known. */
const struct bp_thread_format *bp_thread_format_of(unsigned elf_number);

/* Takes in one of the thread's sets of registers, by the type of its note. Others are ignored. */
void bp_thread_add_registers(struct bp_outside_thread *thread, unsigned type, const void *set,
                             size_t size);

/* All but its frames and its stack. */
struct bp_image_thread bp_thread_of(const struct bp_outside_thread *thread);

bool bp_waits_for_events(const struct bp_outside_thread *thread);
