// More places touch the block than its ledger can list, after the one that leaks.
#include "handler.h"

#define TEN(statement) statement statement statement statement statement \
                       statement statement statement statement statement
handler_t shared, spare;

void touch(void) {
    handler_t held = Block_copy(shared);
    Block_release(held);
    putchar('.');
}

void keep_spare(void) {
    spare = Block_copy(shared); // likeliest
}

int main(int argc, char **argv) {
    shared = Block_copy(PRINTING(argc));
    keep_spare();
    Block_release(shared);
    TEN(TEN(touch();))
    shared = spare = NULL;
}
