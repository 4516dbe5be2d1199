// A wrapper ends by releasing what it captured, which leaves no frame. Its disposal trips over that.
#include "handler.h"

handler_t waiting;

void then(handler_t next) {
    handler_t wrapper = ^{
        next();
        Block_release(next); // certain
    };
    waiting = Block_copy(wrapper);
}

int main(int argc, char **argv) {
    then(PRINTING(argc));
    waiting();
    Block_release(waiting);
    return puts("done") < 0;
}
