// A block reaches itself through a __block variable, and is posted just once.
#include "handler.h"

handler_t pending;

void offer(handler_t task) { pending = Block_copy(task); }

void spin(void) {
    handler_t task = pending;
    pending = NULL;
    task();
    Block_release(task);
    puts("idle");
}

void connect_with_retry(int failures) {
    __block handler_t attempt;
    attempt = Block_copy(^{ if (failures) offer(attempt); }); // likeliest
    offer(attempt);
}

int main(int argc, char **argv) {
    connect_with_retry(argc - 1);
    spin();
}
