// One slot is released twice and the other never, so that their variable seems to balance.
#include "handler.h"

handler_t slots[2], lent;

int borrow(handler_t handler) {
    handler_t held = Block_copy(handler);
    lent = held;
    return puts("borrowed");
}

int main(int argc, char **argv) {
    for (int i = 0; i <= argc; i++) slots[i] = Block_copy(PRINTING(i));
    borrow(slots[0]);
    Block_release(slots[0]); // suspect
    Block_release(slots[0]); // suspect
    Block_release(lent);
    return puts("done") < 0;
}
