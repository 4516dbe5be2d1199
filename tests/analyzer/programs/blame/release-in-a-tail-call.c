// The function that releases leaves no frame, so it seems that main did, where the extra copy is.
#include "handler.h"

handler_t listener;

void subscribe(handler_t handler) { listener = Block_copy(handler); }

void unsubscribe(void) {
    handler_t old = listener;
    listener = NULL;
    Block_release(old);
}

int main(int argc, char **argv) {
    subscribe(PRINTING(argc));
    handler_t extra = Block_copy(listener); // likeliest
    extra();
    unsubscribe();
    return puts("done") < 0;
}
