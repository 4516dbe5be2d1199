// Three jobs are still on a suspended queue at exit. That is no leak, but the queue is named.
// expect: clean
// needs: dispatch
// says: suspended queue was left with 3 blocks.*The queue is at outbox -> 
#include <dispatch/dispatch.h>
#include <stdio.h>

dispatch_queue_t outbox;

int main(void) {
    outbox = dispatch_queue_create("outbox", NULL);
    dispatch_suspend(outbox);
    for (volatile int i = 0; i < 3; i++) {
        int number = i;
        dispatch_async(outbox, ^{ printf("%d\n", number); });
    }
    puts("done");
}
