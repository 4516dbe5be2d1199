/* preload/host/threads.h: which threads there are, and where their stacks lie.
 * One that it has not met has empty bounds, and nothing is ever concluded about its stack. */
#pragma once
#include "preload/arch/cpu.h"
#include <pthread.h>

struct bp_stack_bounds {
    /* First, for entries.S. A little less than the whole stack, never more. */
    struct bp_range range;
    uintptr_t base; /* a walk that gets this far was on the stack itself, not a coroutine's */
};

extern BP_HIDDEN BP_THREAD_LOCAL struct bp_stack_bounds bp_own_stack;

struct bp_thread {
    struct bp_stack_bounds stack;
    pthread_t handle;
    uintptr_t block_end; /* of the memory that holds its stack, descriptor and variables */
    pid_t id;            /* 0 until it runs */
    bool is_main, owns_stack;
    bool may_have_ended; /* it is on its way out, or would not tell us */
    void *(*routine)(void *);
    void *argument;
    struct bp_thread *next;
    char kept_stack[BP_DEEPEST_HOOK]; /* lent to its guards */
};

extern BP_HIDDEN struct bp_thread *bp_thread_list;

enum bp_thread_state {
    BP_THREAD_ALIVE,
    BP_THREAD_ENDED,  /* its stack lies unused in glibc's cache */
    BP_THREAD_JOINED, /* the same, and its result has been taken */
    BP_THREAD_GONE,   /* that memory may be anything now */
};

/* Call at the start, on the main thread. */
void bp_threads_note_main(void);

/* `on_leave` runs among a thread's destructors, if it has called bp_threads_expect_leave. */
void bp_threads_start(void (*on_leave)(void));
void bp_threads_expect_leave(void);
bool bp_threads_are_tracked(void);
struct bp_thread *bp_threads_self(void);

/* Call these exclusively. A thread is added by its creator, and enters once it runs. */
struct bp_thread *bp_threads_add(void);
void bp_threads_enter(void *thread);
void bp_threads_remove(void *thread);
/* For one that is running already. NULL if nothing can be known of it. */
struct bp_thread *bp_threads_meet(pthread_t handle, pid_t id, uintptr_t base);
void bp_threads_keep_only_self(void);
struct bp_thread *bp_threads(void);
struct bp_thread *bp_thread_holding(uintptr_t address);
enum bp_thread_state bp_thread_state(const struct bp_thread *thread);
bool bp_thread_id_exists(pid_t id);

bool bp_is_descriptor(pthread_t handle);
