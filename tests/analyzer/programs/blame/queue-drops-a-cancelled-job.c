// The owner's reference is balanced. The queue forgets its own when a job is cancelled.
#include "handler.h"

handler_t waiting[8];
int waiting_count;

void later(handler_t job) {
    waiting[waiting_count] = Block_copy(job); // certain
    waiting_count++;
}

void tick(int cancelled) {
    while (waiting_count) {
        handler_t next = waiting[--waiting_count];
        waiting[waiting_count] = NULL;
        if (waiting_count == cancelled) continue;
        next();
        Block_release(next);
    }
}

int serve(int request) {
    handler_t reply = Block_copy(PRINTING(request));
    later(reply);
    Block_release(reply);
    return 0;
}

int main(void) {
    for (int request = 0; request < 4; request++) serve(request);
    tick(2);
}
