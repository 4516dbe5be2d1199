// The only release comes before the last copy, so it cannot be that copy's.
#include "handler.h"

handler_t slot;

void fill(handler_t handler) { slot = Block_copy(handler); }

int shuffle(int number) {
    handler_t first = Block_copy(PRINTING(number));
    fill(first);
    Block_release(first);
    handler_t again = Block_copy(slot); // suspect
    again();
    return 0;
}

int main(int argc, char **argv) {
    shuffle(argc);
    Block_release(slot);
    slot = NULL;
}
