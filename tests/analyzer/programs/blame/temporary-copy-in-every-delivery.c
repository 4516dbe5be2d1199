// Each observer is delivered to once, by a copy that is never released, and removed through a local.
#include "handler.h"

struct entry { handler_t call; } entries[3];

void watch(int i, handler_t observer) { entries[i].call = Block_copy(observer); }

void deliver(int i) {
    handler_t held = Block_copy(entries[i].call); // suspect
    held();
    puts("delivered");
}

void finish(int i) {
    handler_t old = entries[i].call;
    entries[i].call = NULL;
    Block_release(old);
    puts("finished");
}

int main(void) {
    for (int i = 0; i < 3; i++) {
        watch(i, PRINTING(i));
        deliver(i);
        finish(i);
    }
}
