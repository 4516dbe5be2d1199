#include "preload/host/threads.h"
#include "preload/arch/guard_stub.h"
#include "preload/arch/readable.h"
#include "preload/base/exclusive.h"
#include "preload/base/liberty.h"
#include "preload/base/memory.h"
#include "preload/host/launch.h"
#include "preload/host/symbols.h"
#include "runtime/core/thread_stack.h"
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MAIN_STACK_GAP = 128 << 20, /* the kernel maps nothing else this near the main stack */
    ENTRY_FRAME = 256,          /* covers what _start pushes */
    DESCRIPTOR_SEARCH = 1024,
    DESCRIPTOR_SIZE = 2048, /* at least */
    FIRST_KEYS = 32,        /* glibc allocates for later ones */
};

BP_THREAD_LOCAL struct bp_stack_bounds bp_own_stack;
static BP_THREAD_LOCAL struct bp_thread *self;

struct bp_thread *bp_thread_list;
static struct bp_thread *spare;
static pthread_t main_handle;
static pthread_key_t leave_key;
static void (*leave_callback)(void);
static size_t id_offset; /* in glibc's thread descriptor, which a pthread_t points at */

struct bp_thread *bp_threads(void)
{
    return bp_thread_list;
}

struct bp_thread *bp_threads_add(void)
{
    struct bp_thread *thread = spare ? spare : bp_memory_keep(sizeof *thread);
    if (thread) {
        spare = thread->next;
        *thread = (struct bp_thread){.next = bp_thread_list};
        bp_thread_list = thread;
    }
    return thread;
}

static void remove_threads(bool (*unwanted)(const struct bp_thread *, const struct bp_thread *),
                           const struct bp_thread *reference)
{
    for (struct bp_thread **link = &bp_thread_list, *thread; (thread = *link);) {
        if (unwanted(thread, reference)) {
            *link = thread->next;
            thread->next = spare;
            spare = thread;
        } else {
            link = &thread->next;
        }
    }
}

static bool is_same(const struct bp_thread *thread, const struct bp_thread *reference)
{
    return thread == reference;
}

static bool is_other(const struct bp_thread *thread, const struct bp_thread *reference)
{
    return thread != reference;
}

static bool had_stack_of(const struct bp_thread *thread, const struct bp_thread *heir)
{
    return thread != heir && thread->may_have_ended &&
           thread->stack.range.start < heir->stack.range.end &&
           heir->stack.range.start < thread->stack.range.end;
}

void bp_threads_remove(void *thread)
{
    remove_threads(is_same, thread);
}

static size_t find_id_offset(void)
{
    const pid_t *descriptor = (const pid_t *)pthread_self();
    pid_t id = gettid();
    for (size_t i = DESCRIPTOR_SEARCH / sizeof id; i--;)
        if (descriptor[i] == id)
            return i * sizeof id;
    return 0;
}

static void find_main_stack(struct bp_stack_bounds *stack)
{
    struct rlimit limit = {0};
    if (bp_may_do_anything())
        getrlimit(RLIMIT_STACK, &limit);
    uintptr_t top = bp_launch_stack();
    size_t size = limit.rlim_cur < MAIN_STACK_GAP / 2 ? limit.rlim_cur : MAIN_STACK_GAP / 2;
    *stack = (struct bp_stack_bounds){{top - size, top}, top - ENTRY_FRAME};
}

static void identify(struct bp_thread *thread, pthread_t handle, pid_t id)
{
    struct blocks_thread_stack stack = blocks_stack_of(handle);
    thread->id = id;
    thread->handle = handle;
    thread->block_end = stack.end;
    thread->is_main = handle == main_handle;
    thread->stack.range = (struct bp_range){stack.low, stack.high};
    if (thread->is_main)
        find_main_stack(&thread->stack);
    thread->owns_stack |= stack.has_guard || thread->is_main;
    if (!id_offset)
        id_offset = find_id_offset();
    remove_threads(had_stack_of, thread);
}

void bp_threads_enter(void *thread)
{
    if (!(self = thread))
        return;
    if (!self->id)
        identify(self, pthread_self(), gettid());
    bp_own_stack = self->stack;
    bp_guard_lend_memory(self->kept_stack);
}

void bp_threads_note_main(void)
{
    main_handle = pthread_self();
}

struct bp_thread *bp_threads_meet(pthread_t handle, pid_t id, uintptr_t base)
{
    struct bp_thread *thread = bp_thread_list;
    while (thread && (thread->handle != handle || thread->id != id))
        thread = thread->next;
    if (thread || (!base && handle != main_handle) || !(thread = bp_threads_add()))
        return thread;
    thread->stack.base = base;
    thread->may_have_ended = true;
    identify(thread, handle, id);
    return thread;
}

struct bp_thread *bp_threads_self(void)
{
    return self;
}

bool bp_threads_are_tracked(void)
{
    return bp_load(leave_callback) != NULL && bp_may_count();
}

static void leave(void *unused)
{
    (void)unused;
    if (self)
        bp_store(self->may_have_ended, true);
    leave_callback();
}

void bp_threads_start(void (*on_leave)(void))
{
    if (pthread_key_create(&leave_key, leave) == 0)
        bp_store(leave_callback, on_leave);
}

void bp_threads_expect_leave(void)
{
    if (bp_threads_are_tracked() && (leave_key < FIRST_KEYS || !bp_is_exclusive()))
        pthread_setspecific(leave_key, &leave_key);
}

void bp_threads_keep_only_self(void)
{
    remove_threads(is_other, self);
    if (self)
        self->id = gettid();
}

struct bp_thread *bp_thread_holding(uintptr_t address)
{
    for (struct bp_thread *thread = bp_thread_list; thread; thread = thread->next)
        if (bp_within(&thread->stack.range, address))
            return thread;
    return NULL;
}

bool bp_thread_id_exists(pid_t id)
{
    return !bp_may_do_anything() || tgkill(getpid(), id, 0) == 0;
}

bool bp_is_descriptor(pthread_t handle)
{
    return bp_is_readable(handle, DESCRIPTOR_SIZE) &&
           bp_word_at(handle + bp_own_machine.descriptor_mark.place) ==
               handle + bp_own_machine.descriptor_mark.target;
}

/* From glibc 2.43 on a thread clears its own id, except the main one. But the kernel forgets the
 * list of a thread's robust locks when it ends. */
static bool main_has_ended(const struct bp_thread *thread)
{
    uintptr_t list = 0;
    size_t size;
    return thread->is_main && bp_may_do_anything() &&
           bp_syscall(SYS_get_robust_list, thread->id, (long)&list, (long)&size, 0) == 0 && !list;
}

/* From glibc 2.43 on a join leaves the id alone, but still sets a flag. libc tells debuggers the
 * size, count and offset of the flags' field. */
static bool is_given_back(pthread_t handle)
{
    enum { OFFSET = 2, TERMINATED = 0x20 };
    const uint32_t *field =
        (const void *)bp_symbol_in(bp_libc(), "_thread_db_pthread_cancelhandling").start;
    return field && field[OFFSET] < DESCRIPTOR_SEARCH &&
           bp_peek(*(const int *)(handle + field[OFFSET])) & TERMINATED;
}

/* The kernel clears the id in the descriptor, and a join negates it. */
enum bp_thread_state bp_thread_state(const struct bp_thread *thread)
{
    if (!bp_load(thread->may_have_ended) || thread == self)
        return BP_THREAD_ALIVE;
    if (!id_offset || !bp_is_descriptor(thread->handle))
        return BP_THREAD_GONE;
    pid_t id = bp_peek(*(const pid_t *)(thread->handle + id_offset));
    if (id == thread->id)
        return main_has_ended(thread) ? BP_THREAD_ENDED : BP_THREAD_ALIVE;
    if (id > 0 || !thread->owns_stack)
        return BP_THREAD_GONE;
    return id || is_given_back(thread->handle) ? BP_THREAD_JOINED : BP_THREAD_ENDED;
}
