// A thousand temporary references are taken, and one is not given back.
#include "handler.h"

handler_t on_tick;

void clock_start(handler_t handler) { on_tick = Block_copy(handler); }

void clock_stop(void) {
    Block_release(on_tick);
    on_tick = NULL;
}

int fire(int tick) {
    handler_t held = Block_copy(on_tick); // likeliest
    if (tick == 500) return 0;
    Block_release(held);
    return 1;
}

int main(int argc, char **argv) {
    clock_start(PRINTING(argc));
    for (int tick = 0; tick < 1000; tick++) fire(tick);
    clock_stop();
}
