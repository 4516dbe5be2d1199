// Every reference goes through one helper, so it takes the whole stack to tell them apart.
#include "handler.h"

handler_t current;
int references;

handler_t handler_ref(handler_t handler) {
    handler_t copy = Block_copy(handler); // certain
    references++;
    return copy;
}

void handler_unref(handler_t handler) {
    Block_release(handler);
    references--;
}

void emit(void) {
    handler_t held = handler_ref(current);
    held();
    handler_unref(held);
}

int main(int argc, char **argv) {
    current = handler_ref(PRINTING(argc));
    emit();
    current = NULL;
}
