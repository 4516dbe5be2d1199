// Two places each take a reference and keep it.
#include "handler.h"

handler_t first_spare, second_spare;

void keep_first(handler_t handler) {
    first_spare = Block_copy(handler); // certain
}

void keep_second(handler_t handler) {
    second_spare = Block_copy(handler); // certain
}

int main(int argc, char **argv) {
    handler_t own = Block_copy(PRINTING(argc));
    keep_first(own);
    keep_second(own);
    Block_release(own);
    first_spare = second_spare = NULL;
}
