// One function takes two references and gives back the second.
#include "handler.h"

int main(int argc, char **argv) {
    handler_t first = Block_copy(PRINTING(argc)); // certain
    handler_t second = Block_copy(first);
    second();
    Block_release(second);
}
