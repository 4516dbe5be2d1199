// A timer never releases its field. A list releases one of the same name, which it was handed.
#include "handler.h"

struct timer { handler_t callback; };
struct node { handler_t callback; };

void timer_init(struct timer *self, handler_t callback) {
    self->callback = Block_copy(callback); // suspect
}

void node_clear(struct node *self) {
    Block_release(self->callback);
    self->callback = NULL;
}

int main(int argc, char **argv) {
    struct timer timer;
    struct node node;
    timer_init(&timer, PRINTING(argc));
    node = (struct node){Block_copy(timer.callback)};
    node_clear(&node);
    return puts("done") < 0;
}
