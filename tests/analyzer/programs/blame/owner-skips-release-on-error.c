// The queue's reference is balanced, and is the last for the siblings. The owner's is skipped on an error.
#include "handler.h"

handler_t waiting[8];
int waiting_count;

void later(handler_t job) {
    waiting[waiting_count] = Block_copy(job);
    waiting_count++;
}

void tick(void) {
    while (waiting_count) {
        handler_t next = waiting[--waiting_count];
        waiting[waiting_count] = NULL;
        next();
        Block_release(next);
    }
}

int serve(int request) {
    handler_t reply = Block_copy(PRINTING(request)); // likeliest
    later(reply);
    if (request == 2) return -1;
    Block_release(reply);
    return 0;
}

int main(void) {
    for (int request = 0; request < 4; request++) serve(request);
    tick();
}
