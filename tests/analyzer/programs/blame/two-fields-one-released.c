// One block is stored in two fields, and the destructor knows only the first.
#include "handler.h"

struct request { handler_t on_success, on_failure; };

struct request *request_new(handler_t done) {
    struct request *request = malloc(sizeof *request);
    request->on_success = Block_copy(done);
    request->on_failure = Block_copy(request->on_success); // likeliest
    return request;
}

void request_free(struct request *request) {
    Block_release(request->on_success);
    free(request);
}

int main(int argc, char **argv) {
    request_free(request_new(PRINTING(argc)));
}
