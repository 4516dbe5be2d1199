// A capturing block made the first copy and gave it back. The reference taken from inside it stays.
#include "handler.h"

handler_t last_seen;

void note(handler_t handler) {
    last_seen = Block_copy(handler); // certain
}

int main(int argc, char **argv) {
    handler_t inner = PRINTING(argc);
    handler_t outer = Block_copy(^{ note(inner); });
    outer();
    Block_release(outer);
    last_seen = NULL;
}
