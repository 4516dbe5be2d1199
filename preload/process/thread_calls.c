/* Wraps the calls that start and end threads, to learn where each thread's stack lies. */
#include "preload/base/exclusive.h"
#include "preload/base/liberty.h"
#include "preload/base/memory.h"
#include "preload/host/symbols.h"
#include "preload/host/threads.h"
#include "preload/tallies/catalog.h"
#include "preload/tallies/recording.h"
#include <string.h>
#include <sys/mman.h>
#include <threads.h>

static void add_thread(void *place)
{
    *(struct bp_thread **)place = bp_threads_add();
}

static void *start_thread(void *argument)
{
    struct bp_thread *thread = argument;
    thread->stack.base = BP_FRAME_END() - sizeof(uintptr_t);
    bp_exclusively(bp_threads_enter, thread);
    bp_threads_expect_leave();
    return thread->routine(thread->argument);
}

static struct bp_thread *prepare(const pthread_attr_t *attributes, void *routine, void *argument)
{
    struct bp_thread *thread = NULL;
    if (bp_threads_are_tracked())
        bp_exclusively(add_thread, &thread);
    if (!thread)
        return NULL;
    void *given_stack = NULL;
    size_t given_size = 0;
    if (attributes)
        pthread_attr_getstack(attributes, &given_stack, &given_size);
    /* glibc keeps the stack's top, which is null when it is to make the stack itself. */
    thread->owns_stack = (uintptr_t)given_stack + given_size == 0;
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
        bp_exclusively(bp_threads_remove, thread);
    return error;
}

BP_EXPORT int thrd_create(thrd_t *handle, thrd_start_t routine, void *argument)
{
    struct bp_thread *thread = prepare(NULL, routine, argument);
    if (!thread)
        return BP_NEXT(thrd_create)(handle, routine, argument);
    int result = BP_NEXT(thrd_create)(handle, (thrd_start_t)(void *)start_thread, thread);
    if (result != thrd_success)
        bp_exclusively(bp_threads_remove, thread);
    return result;
}

static void record_as_running(const struct bp_registers *registers)
{
    struct bp_backtrace *trace = bp_process_is_recording() ? bp_memory_map(sizeof *trace) : NULL;
    struct bp_position position = bp_position_of(registers);
    if (!trace)
        return;
    bp_trace_take(trace, &position, BP_REACH_ALL);
    struct bp_thread_record thread = {.stack = bp_catalog_stack(trace)};
    if (thread.stack)
        bp_record_add(BP_RECORD_THREAD, &thread, sizeof thread, NULL);
    bp_memory_unmap(trace);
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
    record_as_running(registers);
}

BP_EXPORT void pthread_exit(void *result)
{
    struct bp_thread *self = bp_threads_self();
    if (self && self->is_main && bp_may_count()) {
        struct bp_registers registers = {0};
        bp_capture_registers(&registers);
        bp_exclusively(keep_main_frames, &registers);
    }
    BP_NEXT(pthread_exit)(result);
    __builtin_unreachable();
}
