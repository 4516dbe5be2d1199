// The main thread calls pthread_exit; the process ends when the last worker returns, with a block still held in a global.
// expect: clean
// copies: 111
#include "copy_blocks.h"

#include <Block.h>
#include <pthread.h>
#include <stdio.h>

static pthread_t main_thread;
void (^report)(long);

static void *outlive_main(void *unused) {
    pthread_join(main_thread, NULL);
    report(copy_blocks(100));
    return unused;
}

int main(void) {
    long before = copy_blocks(10);
    report = Block_copy(^(long after) { printf("%ld before, %ld after\n", before, after); });
    main_thread = pthread_self();
    pthread_t worker;
    pthread_create(&worker, NULL, outlive_main, NULL);
    pthread_exit(NULL);
}
