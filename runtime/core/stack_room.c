#include "runtime/core/stack_room.h"

#include "runtime/compiler.h"

#include <errno.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

enum { USUAL_STACK_LIMIT = 8 << 20 };

struct bounds {
    uintptr_t low, high;
};

static const struct bounds unknown = {1, 1};

/* For this thread pthread_getattr_np would open a file. The kernel keeps its random bytes near the
 * top of the stack, below the arguments and the environment, which get a quarter of the limit. */
static struct bounds initial_stack(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) != 0)
        return unknown;
    size_t size = limit.rlim_cur < USUAL_STACK_LIMIT ? limit.rlim_cur : USUAL_STACK_LIMIT;
    uintptr_t high = getauxval(AT_RANDOM);
    return (struct bounds){high - size / 2, high};
}

static struct bounds created_stack(void)
{
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return unknown;
    void *low = NULL;
    size_t size = 0;
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_destroy(&attributes);
    return (struct bounds){(uintptr_t)low, (uintptr_t)low + size};
}

size_t blocks_stack_room(uintptr_t frame)
{
    static BLOCKS_THREAD_LOCAL struct bounds stack;
    if (!stack.high) {
        int host_errno = errno;
        stack = unknown; /* for a signal handler, or a malloc that releases blocks */
        blocks_signal_fence();
        stack = gettid() == getpid() ? initial_stack() : created_stack();
        errno = host_errno;
    }
    return frame > stack.low && frame < stack.high ? frame - stack.low : 0;
}
