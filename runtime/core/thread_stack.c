#include "runtime/core/thread_stack.h"

#include "runtime/compiler.h"

#include <sys/auxv.h>
#include <sys/resource.h>

enum {
    USUAL_STACK_LIMIT = 8 << 20,
    SMALLEST_STACK = 16 << 10,
    DESCRIPTOR_SEARCH = 1760, /* no version's descriptor is smaller */
    MOST_PADDING = 128 << 10,
    MOST_THREAD_LOCALS = 64 << 20,
};

static struct blocks_thread_stack initial_stack;

/* The kernel keeps its random bytes near the top of the stack, below the arguments and the
 * environment, which get a quarter of the limit. Asked early, before any sandbox forbids it. */
__attribute__((constructor)) static void find_initial_stack(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) != 0)
        return;
    size_t size = limit.rlim_cur < USUAL_STACK_LIMIT ? limit.rlim_cur : USUAL_STACK_LIMIT;
    uintptr_t high = getauxval(AT_RANDOM);
    initial_stack = (struct blocks_thread_stack){high - size / 2, high, high, false};
}

/* A pthread_t points at glibc's descriptor, which lies at the top of the stack. It has the stack's
 * start, size and guard size side by side (nptl/descr.h), and they are known by fitting it. */
__attribute__((no_sanitize("thread"))) struct blocks_thread_stack blocks_stack_of(pthread_t thread)
{
    /* On some processors, thread-local variables lie above the descriptor. */
    size_t most_above =
        (uintptr_t)__builtin_thread_pointer() > pthread_self() ? MOST_THREAD_LOCALS : MOST_PADDING;
    const blocks_word *words = (const blocks_word *)thread;
    for (size_t i = DESCRIPTOR_SEARCH / sizeof *words - 2; i--;) {
        uintptr_t start = words[i], size = words[i + 1], guard = words[i + 2];
        if (start >= SMALLEST_STACK && start < thread && size >= SMALLEST_STACK && size < thread &&
            start + size - (uintptr_t)&words[i] < most_above && guard < thread - start)
            return (struct blocks_thread_stack){start + guard, thread, start + size, guard != 0};
    }
    return (struct blocks_thread_stack){0};
}

size_t blocks_stack_room(uintptr_t frame)
{
    struct blocks_thread_stack stack = blocks_stack_of(pthread_self());
    if (!stack.high)
        stack = initial_stack;
    return frame > stack.low && frame < stack.high ? frame - stack.low : 0;
}
