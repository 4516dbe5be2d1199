// A callee ends by releasing what it only borrowed. The owner's release then finds the block gone.
#include "handler.h"

void run_once(handler_t borrowed) {
    borrowed();
    Block_release(borrowed); // certain
}

int main(int argc, char **argv) {
    handler_t own = Block_copy(PRINTING(argc));
    run_once(own);
    Block_release(own);
    return puts("done") < 0;
}
