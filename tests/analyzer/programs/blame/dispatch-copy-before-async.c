// libdispatch balances the reference that it takes, and the caller's is needless.
#include <dispatch/dispatch.h>
#include "handler.h"

int main(int argc, char **argv) {
    dispatch_queue_t queue = dispatch_queue_create("work", NULL);
    handler_t task = Block_copy(PRINTING(argc)); // certain
    dispatch_async(queue, task);
    dispatch_async(queue, task);
    dispatch_sync(queue, ^{});
    dispatch_release(queue);
}
