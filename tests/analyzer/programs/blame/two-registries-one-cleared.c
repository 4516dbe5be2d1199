// A block joins two registries, and leaves one.
#include "handler.h"

handler_t timers[1], signals[1];

void timer_add(handler_t handler) { timers[0] = Block_copy(handler); }

void signal_add(handler_t handler) {
    signals[0] = Block_copy(handler); // suspect
}

void timer_remove(void) {
    handler_t old = timers[0];
    Block_release(old);
    timers[0] = NULL;
}

int main(int argc, char **argv) {
    handler_t quit = Block_copy(PRINTING(argc));
    signal_add(quit);
    timer_add(quit);
    Block_release(quit);
    timer_remove();
    signals[0] = NULL;
}
