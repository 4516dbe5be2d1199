// The first copy moves into a global through a local on another line, out of sight of the clues.
#include "handler.h"

handler_t active, snapshot;

void take_snapshot(void) {
    snapshot = Block_copy(active); // suspect
}

void configure(int level) {
    handler_t fresh = Block_copy(PRINTING(level)); // suspect
    active = fresh;
}

void shut_down(void) {
    Block_release(active);
    active = snapshot = NULL;
}

int main(int argc, char **argv) {
    configure(argc);
    take_snapshot();
    shut_down();
}
