// A thread runs on an array in main's frame, and calls a stack block from a live frame that lies below that array.
// expect: clean
#include <Block.h>
#include <pthread.h>
#include <stdio.h>

typedef long (^task_t)(void);

static void *run_task(void *argument) {
    task_t task = argument, copy = Block_copy(task);
    long result = task() + copy();
    Block_release(copy);
    return (void *)result;
}

static __attribute__((noinline)) long on_own_thread(char *stack, size_t size, long n) {
    pthread_attr_t attributes;
    pthread_t thread;
    void *result;
    long *n_at = &n;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, size);
    pthread_create(&thread, &attributes, run_task, ^{ return *n_at * 2; });
    pthread_join(thread, &result);
    pthread_attr_destroy(&attributes);
    return (long)result;
}

int main(int argc, char **argv) {
    _Alignas(4096) char stack[256 << 10];
    for (long n = 1; n <= 3; n++) printf("%ld\n", on_own_thread(stack, sizeof stack, n));
    // The array is plain stack again, and blocks made after the threads have gone are alive.
    printf("%ld\n", (long)run_task(^{ return (long)argc; }));
    return 0;
}
