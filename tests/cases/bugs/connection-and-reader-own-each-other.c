// A counted connection owns a block that holds a count on the connection: a cycle through malloc memory.
// expect: retain-cycle leak=2
#include <Block.h>
#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

struct connection { int references, received; void (^on_data)(int); };

static NOINLINE void connection_release(struct connection *connection) {
    if (--connection->references > 0) return;
    Block_release(connection->on_data);
    free(connection);
}

static NOINLINE void serve(int bytes) {
    struct connection *connection = calloc(1, sizeof *connection);
    connection->references = 2; // the caller's and the reader's
    connection->on_data = Block_copy(^(int size) { connection->received += size; }); // here
    connection->on_data(bytes);
    printf("received %d\n", connection->received);
    connection_release(connection);
}

int main(void) {
    serve(100);
    serve(200);
    puts("server stopped");
    return 0;
}
