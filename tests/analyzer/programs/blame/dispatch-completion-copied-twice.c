// A completion is released inside the block that runs it, and a second copy is forgotten.
#include <dispatch/dispatch.h>
#include "handler.h"

handler_t in_flight;

void track(handler_t completion) {
    in_flight = Block_copy(completion); // certain
}

void fetch(dispatch_queue_t queue, handler_t completion) {
    handler_t kept = Block_copy(completion);
    track(kept);
    dispatch_async(queue, ^{
        kept();
        Block_release(kept);
        in_flight = NULL;
    });
}

int main(int argc, char **argv) {
    dispatch_queue_t queue = dispatch_queue_create("work", NULL);
    fetch(queue, PRINTING(argc));
    dispatch_sync(queue, ^{});
    dispatch_release(queue);
}
