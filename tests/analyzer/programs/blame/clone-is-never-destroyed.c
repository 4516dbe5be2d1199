// Options are cloned, and only the original is destroyed. Both use one field and one destructor.
#include "handler.h"

struct options { handler_t progress; };

void options_init(struct options *options, handler_t progress) {
    options->progress = Block_copy(progress); // suspect
}

void options_clone(struct options *to, const struct options *from) {
    to->progress = Block_copy(from->progress); // suspect
}

void options_destroy(struct options *options) {
    Block_release(options->progress);
    options->progress = NULL;
}

int transfer(const struct options *given) {
    struct options own;
    options_clone(&own, given);
    own.progress();
    return 0;
}

int main(int argc, char **argv) {
    struct options options;
    options_init(&options, PRINTING(argc));
    transfer(&options);
    options_destroy(&options);
}
