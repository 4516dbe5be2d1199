// A logger copies each block before dispatch_async, which takes its own reference; the queue lives on until exit.
// expect: leak=5
// needs: dispatch
#include <Block.h>
#include <dispatch/dispatch.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

static dispatch_queue_t log_queue;

static NOINLINE void log_event(int event) {
    dispatch_async(log_queue, Block_copy(^{ printf("event %d\n", event); })); // here
}

int main(void) {
    log_queue = dispatch_queue_create("log", DISPATCH_QUEUE_SERIAL);
    for (int event = 0; event < 5; event++) log_event(event);
    dispatch_sync(log_queue, ^{ fflush(stdout); });
    return 0;
}
