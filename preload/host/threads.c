#include "preload/host/threads.h"
#include "preload/base/exclusive.h"
#include "preload/base/memory.h"
#include "preload/base/readable.h"
#include "preload/host/launch.h"
#include "preload/host/symbols.h"
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <threads.h>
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

static void add_thread(void *place)
{
    struct bp_thread *thread = spare ? spare : bp_memory_keep(sizeof *thread);
    if (thread) {
        spare = thread->next;
        *thread = (struct bp_thread){.next = threads};
        threads = thread;
    }
    *(struct bp_thread **)place = thread;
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

static void remove_thread(void *thread)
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
static void enter(void *argument)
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

static void *start_thread(void *argument)
{
    struct bp_thread *thread = argument;
    thread->stack.base = (uintptr_t)__builtin_frame_address(0);
    bp_exclusively(enter, thread);
    bp_threads_expect_leave();
    return thread->routine(thread->argument);
}

static struct bp_thread *prepare(const pthread_attr_t *attributes, void *routine, void *argument)
{
    struct bp_thread *thread = NULL;
    if (bp_load(leave_callback))
        bp_exclusively(add_thread, &thread);
    if (!thread)
        return NULL;
    pthread_attr_t standard;
    pthread_attr_init(&standard);
    void *given_stack;
    size_t given_size;
    pthread_attr_getstack(attributes ? attributes : &standard, &given_stack, &given_size);
    pthread_attr_getstacksize(attributes ? attributes : &standard, &thread->stack_size);
    pthread_attr_destroy(&standard);
    /* glibc keeps the stack's top, which is null when it is to make the stack itself. */
    thread->owns_stack = (uintptr_t)given_stack + given_size == 0;
    if (!thread->owns_stack)
        thread->stack.range.start = thread->stack.range.end = (uintptr_t)given_stack;
    thread->routine = routine;
    thread->argument = argument;
    return thread;
}

BP_EXPORT int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                             void *(*routine)(void *), void *argument)
{
    struct bp_thread *thread = prepare(attributes, routine, argument);
    if (!thread)
        return BP_NEXT(pthread_create)(handle, attributes, routine, argument);
    int error = BP_NEXT(pthread_create)(handle, attributes, start_thread, thread);
    if (error)
        bp_exclusively(remove_thread, thread);
    return error;
}

BP_EXPORT int thrd_create(thrd_t *handle, thrd_start_t routine, void *argument)
{
    struct bp_thread *thread = prepare(NULL, routine, argument);
    if (!thread)
        return BP_NEXT(thrd_create)(handle, routine, argument);
    int result = BP_NEXT(thrd_create)(handle, (thrd_start_t)(void *)start_thread, thread);
    if (result != thrd_success)
        bp_exclusively(remove_thread, thread);
    return result;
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
    if (bp_load(leave_callback) && (leave_key < FIRST_KEYS || !bp_fork_page.inside))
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
    add_thread(&self);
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

/* The main thread leaves so that the others can run on, as in dispatch_main. What its variables
 * held is still meant to be alive, but its exit is about to overwrite them. */
static void keep_main_frames(void *argument)
{
    const struct bp_registers *registers = argument;
    uintptr_t sp = registers->value[BP_REGISTER_SP];
    size_t size = bp_within(&bp_own_stack.range, sp) ? bp_own_stack.range.end - sp : 0;
    /* Mapped as the program's own memory, which makes it a root. */
    char *copy = mmap(NULL, size + sizeof *registers, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (copy != MAP_FAILED)
        memcpy(mempcpy(copy, registers, sizeof *registers), (const void *)sp, size);
}

BP_EXPORT void pthread_exit(void *result)
{
    if (self && self->is_main) {
        struct bp_registers registers = {0};
        bp_capture_registers(&registers);
        bp_exclusively(keep_main_frames, &registers);
        bp_store(self->is_leaving, true);
    }
    BP_NEXT(pthread_exit)(result);
    __builtin_unreachable();
}
