#include "preload/stacks/other_threads.h"
#include "preload/host/files.h"
#include "preload/host/symbols.h"
#include "preload/host/threads.h"
#include "preload/stacks/rules.h"
#include "preload/stacks/unwinder.h"
#include "runtime/core/thread_stack.h"
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool returns_to_thread_start(uintptr_t address)
{
    return bp_is_in_libc(address) && bp_function_at(address).start &&
           bp_function_at(address).start != address && bp_rule_kind_at(address - 1) == BP_RULE_LAST;
}

/* Thread-local storage lies between a descriptor and its first frame, the same for every thread. */
static uintptr_t base_of(pthread_t handle)
{
    static size_t depth;
    struct blocks_thread_stack stack = blocks_stack_of(handle);
    for (uintptr_t at = stack.high; !depth && bp_unwinder_is_loaded() && at > stack.low;) {
        at -= sizeof at;
        if (returns_to_thread_start(bp_without_signature(bp_word_at(at))))
            depth = handle - at;
    }
    return stack.high && depth ? handle - depth : 0;
}

void bp_threads_meet_self(void)
{
    if (!bp_threads_self())
        bp_threads_enter(bp_threads_meet(pthread_self(), gettid(), base_of(pthread_self())));
}

/* The kernel knows the address of one field in each thread's descriptor. */
static uintptr_t robust_list_of(pid_t thread)
{
    uintptr_t head = 0;
    size_t size;
    bp_syscall(SYS_get_robust_list, thread, (long)&head, (long)&size, 0);
    return head;
}

static void meet(int thread, void *unused)
{
    (void)unused;
    pthread_t handle = robust_list_of(thread) - (robust_list_of(0) - pthread_self());
    if (bp_is_descriptor(handle))
        bp_threads_meet(handle, thread, base_of(handle));
}

void bp_threads_meet_all(void)
{
    bp_threads_meet_self();
    if (!__libc_single_threaded)
        bp_each_numbered_file("/proc/self/task", meet, NULL);
}
