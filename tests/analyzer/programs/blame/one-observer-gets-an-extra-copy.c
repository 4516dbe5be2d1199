// Three observers are treated alike, but for one more copy of the second.
#include "handler.h"

handler_t observers[3];

void watch(int slot, handler_t observer) { observers[slot] = Block_copy(observer); }

void forget(int slot) {
    Block_release(observers[slot]);
    observers[slot] = NULL;
}

void notify(void) {
    for (int slot = 0; slot < 3; slot++) {
        handler_t held = Block_copy(observers[slot]);
        held();
        Block_release(held);
    }
}

void poke(int slot) {
    handler_t held = Block_copy(observers[slot]); // likeliest
    held();
}

int main(void) {
    for (int slot = 0; slot < 3; slot++) watch(slot, PRINTING(slot));
    notify();
    poke(1);
    notify();
    for (int slot = 0; slot < 3; slot++) forget(slot);
}
