// A source takes and drops its own reference to a handler that was copied for it.
#include <dispatch/dispatch.h>
#include "handler.h"

int main(int argc, char **argv) {
    dispatch_queue_t queue = dispatch_queue_create("events", NULL);
    dispatch_semaphore_t cancelled = dispatch_semaphore_create(0);
    dispatch_source_t source = dispatch_source_create(DISPATCH_SOURCE_TYPE_DATA_ADD, 0, 0, queue);
    dispatch_source_set_event_handler(source, Block_copy(PRINTING(argc))); // certain
    dispatch_source_set_cancel_handler(source, ^{ dispatch_semaphore_signal(cancelled); });
    dispatch_resume(source);
    dispatch_source_cancel(source);
    dispatch_semaphore_wait(cancelled, DISPATCH_TIME_FOREVER);
    dispatch_sync(queue, ^{});
    dispatch_release(source);
}
