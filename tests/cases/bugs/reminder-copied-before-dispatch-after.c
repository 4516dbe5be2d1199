// Blocks are copied before dispatch_after and dispatch_async_f, and those references are never released.
// expect: leak=2
// needs: dispatch
#include <Block.h>
#include <dispatch/dispatch.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

static void call_context(void *context) { ((dispatch_block_t)context)(); }

static NOINLINE void remind(dispatch_queue_t queue, int minutes) {
    dispatch_semaphore_t shown = dispatch_semaphore_create(0);
    dispatch_block_t reminder = Block_copy(^{ // here
        printf("%d minutes left\n", minutes);
        dispatch_semaphore_signal(shown);
    });
    dispatch_after(dispatch_time(DISPATCH_TIME_NOW, NSEC_PER_MSEC), queue, reminder);
    dispatch_semaphore_wait(shown, DISPATCH_TIME_FOREVER);
    dispatch_async_f(queue, Block_copy(^{ printf("logged %d\n", minutes); }), call_context); // here
    dispatch_sync(queue, ^{});
    dispatch_release(shown);
}

int main(int argc, char **argv) {
    dispatch_queue_t queue = dispatch_queue_create("reminders", NULL);
    remind(queue, argc * 5);
    dispatch_release(queue);
    return 0;
}
