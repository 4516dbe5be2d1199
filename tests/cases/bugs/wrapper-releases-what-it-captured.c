// A wrapper releases the block it captured, which the runtime releases again when the wrapper goes.
// expect: over-release
#include <Block.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

typedef void (^done_t)(int);

static NOINLINE done_t with_logging(done_t done) {
    return Block_copy(^(int status) { // here
        printf("finished with %d\n", status);
        done(status);
        Block_release(done); // here
    });
}

int main(int argc, char **argv) {
    done_t logged = with_logging(^(int status) { printf("job %d: %d\n", argc, status); }); // here
    logged(0);
    Block_release(logged); // here
    puts("done");
    return 0;
}
