#include "preload/host/threads.h"
#include "preload/base/exclusive.h"
#include "preload/base/memory.h"
#include "preload/base/readable.h"
#include "preload/host/launch.h"
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    MAIN_STACK_GAP = 128 << 20, /* the kernel maps nothing else this near the main stack */
    ENTRY_FRAME = 256,          /* covers what _start pushes */
    DESCRIPTOR_SEARCH = 1024,
    FIRST_KEYS = 32, /* glibc allocates for later ones */
};

BP_THREAD_LOCAL struct bp_stack_bounds bp_own_stack;
static BP_THREAD_LOCAL struct bp_thread *self;

static struct bp_thread *threads, *spare;
static pthread_key_t leave_key;
static void (*leave_callback)(void);
static size_t id_offset; /* in glibc's thread descriptor, which a pthread_t points at */

struct bp_thread *bp_threads(void)
{
    return threads;
}

struct bp_thread *bp_threads_add(void)
{
    struct bp_thread *thread = spare ? spare : bp_memory_keep(sizeof *thread);
    if (thread) {
        spare = thread->next;
        *thread = (struct bp_thread){.next = threads};
        threads = thread;
    }
    return thread;
}

static void remove_threads(bool (*unwanted)(const struct bp_thread *, const struct bp_thread *),
                           const struct bp_thread *reference)
{
    for (struct bp_thread **link = &threads, *thread; (thread = *link);) {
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
    return thread->is_leaving && thread->stack.range.start < heir->stack.range.end &&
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

/* The descriptor is at the top of the stack, which spans at least the size asked for from the end
 * of the page that the descriptor ends in. It is smaller than a page. */
void bp_threads_enter(void *argument)
{
    self = argument;
    self->id = gettid();
    self->handle = pthread_self();
    self->stack.range.end = self->handle;
    if (self->owns_stack)
        self->stack.range.start = bp_round_up(self->handle, BP_PAGE) + BP_PAGE - self->stack_size;
    if (!id_offset)
        id_offset = find_id_offset();
    bp_own_stack = self->stack;
    remove_threads(had_stack_of, self);
}

struct bp_thread *bp_threads_self(void)
{
    return self;
}

bool bp_threads_are_tracked(void)
{
    return bp_load(leave_callback) != NULL;
}

static void leave(void *unused)
{
    (void)unused;
    if (self)
        bp_store(self->is_leaving, true);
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

void bp_threads_adopt_main(void)
{
    if (self || gettid() != getpid())
        return;
    struct rlimit limit = {0};
    getrlimit(RLIMIT_STACK, &limit);
    uintptr_t top = bp_launch_stack();
    struct bp_range range = {
        top - (limit.rlim_cur < MAIN_STACK_GAP / 2 ? limit.rlim_cur : MAIN_STACK_GAP / 2), top};
    /* After a fork from a thread that we never met, the only thread is not on the main stack. */
    static pid_t first_process;
    if (first_process && first_process != getpid())
        return;
    first_process = getpid();
    self = bp_threads_add();
    if (!self)
        return;
    self->stack = bp_own_stack = (struct bp_stack_bounds){range, top - ENTRY_FRAME};
    self->id = gettid();
    self->handle = pthread_self();
    self->is_main = true;
}

void bp_threads_keep_only_self(void)
{
    remove_threads(is_other, self);
    if (self)
        self->id = gettid();
}

struct bp_thread *bp_thread_holding(uintptr_t address)
{
    for (struct bp_thread *thread = threads; thread; thread = thread->next)
        if (bp_within(&thread->stack.range, address))
            return thread;
    return NULL;
}

bool bp_thread_id_exists(pid_t id)
{
    return tgkill(getpid(), id, 0) == 0;
}

enum bp_thread_state bp_thread_state(const struct bp_thread *thread)
{
    if (!bp_load(thread->is_leaving))
        return BP_THREAD_ALIVE;
    /* A descriptor starts with its own address. The kernel clears the id, and a join negates it. */
    if (thread->is_main || !id_offset || !bp_is_readable(thread->handle, DESCRIPTOR_SEARCH) ||
        bp_word_at(thread->handle) != thread->handle)
        return BP_THREAD_GONE;
    pid_t id = bp_peek(*(const pid_t *)(thread->handle + id_offset));
    if (id == thread->id)
        return BP_THREAD_ALIVE;
    if (id > 0 || !thread->owns_stack)
        return BP_THREAD_GONE;
    return id ? BP_THREAD_JOINED : BP_THREAD_ENDED;
}
