// A cache balances its reference, and the caller drops what a factory made.
#include "handler.h"

handler_t cached;

handler_t make_printer(int number) {
    return Block_copy(PRINTING(number)); // certain
}

void remember(handler_t printer) {
    if (cached) Block_release(cached);
    cached = printer ? Block_copy(printer) : NULL;
}

int main(int argc, char **argv) {
    for (int i = 0; i < 3; i++) remember(make_printer(i));
    remember(NULL);
}
