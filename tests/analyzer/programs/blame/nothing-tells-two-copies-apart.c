// Two like functions each take a reference, and a third gives one back.
#include "handler.h"

handler_t north, south;

void go_north(handler_t handler) {
    north = Block_copy(handler); // suspect
}

void go_south(handler_t handler) {
    south = Block_copy(handler); // suspect
}

void arrive(handler_t either) {
    Block_release(either);
    north = south = NULL;
}

int main(int argc, char **argv) {
    go_north(PRINTING(argc));
    go_south(north);
    arrive(argc ? north : south);
}
