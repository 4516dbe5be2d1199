// A worker returns a copied block, and the join throws it away. glibc still has the result, in a descriptor that it keeps for the next thread.
// expect: leak=1
#include <Block.h>
#include <pthread.h>
#include <stdio.h>

static void *prepare(void *name) {
    return Block_copy(^{ puts(name); }); // here
}

int main(void) {
    pthread_t worker;
    pthread_create(&worker, NULL, prepare, "report");
    pthread_join(worker, NULL);
    puts("done");
    return 0;
}
