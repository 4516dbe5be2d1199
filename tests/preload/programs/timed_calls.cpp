// Leaves heap blocks in every way that there is, while their first calls are being timed. What it
// prints must not depend on the profiler.
#include <Block.h>
#include <cstdarg>
#include <cstdio>
#include <initializer_list>
#include <execinfo.h>
#include <pthread.h>
#include <setjmp.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

#define FRAME __attribute__((noinline, disable_tail_calls)) static

typedef void (^task)(void);
static volatile int one = 1;

struct witness {
    const char *name;
    ~witness() { printf("left %s\n", name); }
};

template <class Block> __attribute__((noinline)) static Block on_heap(Block block)
{
    Block volatile copy = Block_copy(block);
    return copy;
}

FRAME void catch_at_once(task block)
{
    try {
        witness here{"the catcher"};
        block();
    } catch (int thrown) {
        printf("caught %d\n", thrown);
    }
}

FRAME void *call(void *block)
{
    witness here{"the caller"};
    ((task)block)();
    return nullptr;
}

FRAME void exceptions(int n)
{
    task thrower = on_heap(^{ throw n; });
    catch_at_once(thrower);
    catch_at_once(on_heap(^{ call(thrower); }));
    catch_at_once(on_heap(^{ thrower(); }));
    call(on_heap(^{ catch_at_once(thrower); }));
}

FRAME void jumps(int n)
{
    static jmp_buf out;
    task jumper = on_heap(^{ longjmp(out, n); });
    task outer = on_heap(^{
        if (!setjmp(out))
            jumper();
        throw n;
    });
    for (volatile int round = 0; round < 40; round++) {
        if (!setjmp(out))
            jumper();
    }
    catch_at_once(outer);
}

struct wide {
    long words[9];
};

FRAME void arguments_and_results(int n)
{
    auto many = on_heap(^(long a, long b, long c, long d, long e, long f, long g, wide w) {
        w.words[8] += a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + n;
        return w;
    });
    auto varying = on_heap(^(int count, ...) {
        va_list rest;
        va_start(rest, count);
        long double sum = n;
        while (count--)
            sum += va_arg(rest, double);
        va_end(rest);
        return sum;
    });
    auto pair = on_heap(^(double x) { return (_Complex double){x + n, x - n}; });
    auto both = on_heap(^{ return ((__int128)n << 64) + 7; });
    _Complex double z = pair(0.5);
    __int128 halves = both();
    printf("%ld %Lg %g %g %ld %ld\n", many(1, 2, 3, 4, 5, 6, 7, {{0, 1, 2, 3, 4, 5, 6, 7, 8}}).words[8],
           varying(10, 1., 2., 3., 4., 5., 6., 7., 8., 9., 10.), __real__ z, __imag__ z,
           (long)(halves >> 64), (long)halves);
}

static _Unwind_Reason_Code note_frame(_Unwind_Context *frame, void *outermost)
{
    if (_Unwind_GetIP(frame))
        *(uintptr_t *)outermost = _Unwind_GetIP(frame);
    return _URC_NO_REASON;
}

FRAME void backtraces(int n)
{
    uintptr_t outermost;
    _Unwind_Backtrace(note_frame, &outermost);
    call(on_heap(^{
        uintptr_t reached;
        _Unwind_Backtrace(note_frame, &reached);
        void *frames[64];
        printf("%d: to the end: %d, %d frames\n", n, reached == outermost, backtrace(frames, 64));
    }));
}

FRAME void thread_ends(int n)
{
    pthread_t thread;
    void *result;
    pthread_create(&thread, nullptr, call, on_heap(^{ pthread_exit((void *)(long)n); }));
    pthread_join(thread, &result);
    printf("exited with %ld\n", (long)result);
    pthread_create(&thread, nullptr, call, on_heap(^{
        pthread_cancel(pthread_self());
        sleep(100 * n);
    }));
    pthread_join(thread, &result);
    printf("cancelled: %d\n", result == PTHREAD_CANCELED);
}

static ucontext_t fiber, host;
static task fiber_task;

static void *resume(void *)
{
    swapcontext(&host, &fiber);
    return nullptr;
}

// The fiber's stack lies in main's. Its block starts on one thread and returns on another.
FRAME void fiber_changes_thread(int n)
{
    char stack[65536];
    getcontext(&fiber);
    fiber.uc_stack = {stack, 0, sizeof stack};
    fiber.uc_link = &host;
    fiber_task = on_heap(^{
        swapcontext(&fiber, &host);
        printf("fiber %d\n", n);
    });
    makecontext(&fiber, [] { call(fiber_task); }, 0);
    resume(nullptr);
    call(on_heap(^{ printf("between %d\n", n); }));
    pthread_t thread;
    pthread_create(&thread, nullptr, resume, nullptr);
    pthread_join(thread, nullptr);
}

FRAME void returns_in_two_processes(int n)
{
    fflush(stdout);
    if (!on_heap(^{ return fork() * n; })())
        _exit(3);
    int status;
    wait(&status);
    printf("child: %d\n", WEXITSTATUS(status));
}

enum { FIBER_STACK = 65536 };

FRAME void start_throwing_fiber(int n)
{
    char stack[FIBER_STACK];
    getcontext(&fiber);
    fiber.uc_stack = {stack, 0, FIBER_STACK / 2};
    fiber.uc_link = &host;
    fiber_task = on_heap(^{
        swapcontext(&fiber, &host);
        throw n;
    });
    makecontext(&fiber, [] { catch_at_once(fiber_task); }, 0);
    resume(nullptr);
}

// The fiber lies deep in the thread's stack, so a timed call above makes its own look abandoned.
FRAME void fiber_catches(int n)
{
    start_throwing_fiber(n);
    call(on_heap(^{ printf("above %d\n", n); }));
    resume(nullptr);
}

// An argument asks for exceptions alone: nongnu's libunwind cannot end a thread together with glibc.
int main(int argc, char **)
{
    if (argc > 1) {
        exceptions(one);
        jumps(one);
        return 0;
    }
    for (auto part : {exceptions, jumps, arguments_and_results, backtraces, thread_ends,
                      fiber_changes_thread, fiber_catches, returns_in_two_processes})
        part(one);
}
