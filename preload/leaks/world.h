/* preload/leaks/world.h: holds the other threads still, and reads their registers.
 * It uses the signal with which glibc carries out setuid, since no thread can block that one.
 * Call exclusively. */
#pragma once
#include "preload/host/sleep.h"
#include "preload/host/threads.h"
#include <sys/types.h>

struct bp_stopped_thread {
    pid_t id;
    uint32_t state;
    uintptr_t pointer;
    bool is_asleep;        /* in a system call of the program's */
    bool must_park;        /* that call was cut short */
    int64_t first_stop_ns; /* on its own processor clock */
    struct bp_sleep sleep; /* just before the signal */
    struct bp_registers registers;
    struct bp_range vector_registers;
    struct bp_stopped_thread *next;
};

/* False if the threads cannot be listed. A thread that does not answer is noted as a caveat.
 * If the process `may_go_on`, the calls that the signal cuts short are made again afterwards. */
bool bp_world_stop(bool may_go_on);
void bp_world_each(void (*visit)(const struct bp_stopped_thread *));

bool bp_world_any(bool (*test)(const struct bp_stopped_thread *));

/* Lets the threads run until the next bp_world_stop, except those whose sleep was cut short. */
void bp_world_loosen(void);

/* The signal cuts a sleep short, and the program must not see that. So when the process is about to
 * end, those threads stay where they are, until bp_world_wake or for two seconds. */
void bp_world_resume(void);
void bp_world_wake(void);
