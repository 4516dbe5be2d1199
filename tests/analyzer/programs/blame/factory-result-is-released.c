// The caller releases what a factory made, and a cache overwrites its own reference.
#include "handler.h"

handler_t cached;

handler_t make_printer(int number) {
    return Block_copy(PRINTING(number));
}

void remember(handler_t printer) {
    cached = Block_copy(printer); // likeliest
}

int main(int argc, char **argv) {
    for (int i = 0; i < 3; i++) {
        handler_t printer = make_printer(i);
        remember(printer);
        Block_release(printer);
    }
}
