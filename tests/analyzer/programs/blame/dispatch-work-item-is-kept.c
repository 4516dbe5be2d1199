// A work item is submitted and waited for. Its creator never releases it.
#include <dispatch/dispatch.h>
#include "handler.h"

int main(int argc, char **argv) {
    dispatch_queue_t queue = dispatch_queue_create("work", NULL);
    dispatch_block_t item = dispatch_block_create(0, PRINTING(argc)); // certain
    dispatch_async(queue, item);
    dispatch_sync(queue, ^{});
    dispatch_release(queue);
}
