// Blocks that capture it come and go, and its first copy is never released.
#include "handler.h"

int run_wrapped(handler_t inner) {
    handler_t outer = Block_copy(^{ inner(); });
    outer();
    Block_release(outer);
    return 0;
}

int main(int argc, char **argv) {
    handler_t inner = Block_copy(PRINTING(argc)); // certain
    run_wrapped(inner);
}
