// A struct captured by value holds a pointer to a local buffer, and the queue runs the block after that frame returned.
// expect: dangling-capture
// needs: dispatch
#include <dispatch/dispatch.h>
#include <stdatomic.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

struct slice { size_t length; const char *bytes; };
static atomic_int written;

static NOINLINE void write_later(dispatch_queue_t queue, struct slice data) {
    dispatch_async(queue, ^{ // here
        fwrite(data.bytes, 1, data.length, stdout);
        written = 1;
    });
}

static NOINLINE void send_greeting(dispatch_queue_t queue, int id) {
    char packet[32768];
    int length = snprintf(packet, sizeof packet, "hello %d\n", id);
    write_later(queue, (struct slice){length, packet}); // here
}

int main(int argc, char **argv) {
    dispatch_queue_t queue = dispatch_queue_create("writer", DISPATCH_QUEUE_SERIAL);
    dispatch_suspend(queue);
    send_greeting(queue, argc);
    dispatch_resume(queue);
    dispatch_sync(queue, ^{});
    dispatch_release(queue);
    return !written;
}
