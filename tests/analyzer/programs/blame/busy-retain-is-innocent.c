// A thousand temporary references are balanced, and the first is overwritten.
#include "handler.h"

handler_t on_tick;

void clock_start(handler_t handler) {
    on_tick = Block_copy(handler); // certain
}

int fire(void) {
    handler_t held = Block_copy(on_tick);
    Block_release(held);
    return 1;
}

int main(int argc, char **argv) {
    clock_start(PRINTING(argc));
    for (int tick = 0; tick < 1000; tick++) fire();
    on_tick = NULL;
}
