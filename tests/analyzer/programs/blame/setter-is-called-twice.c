// A setter skips the release when it is given the block that it already has.
#include "handler.h"

struct button { handler_t on_click; } button;

void set_on_click(handler_t handler) {
    if (button.on_click && button.on_click != handler) Block_release(button.on_click);
    button.on_click = handler ? Block_copy(handler) : NULL; // certain
}

int main(int argc, char **argv) {
    handler_t click = Block_copy(PRINTING(argc));
    set_on_click(click);
    set_on_click(click);
    set_on_click(NULL);
    Block_release(click);
}
