// Four threads replace and call the block of one atomic property, each with a __block variable.
// expect: clean
// copies: 40000
// flags: -fobjc-arc -pthread
#include "tests/cases/objc/root.h"
#include <pthread.h>

@interface Slot : Root
@property (atomic, copy) int (^handler)(void);
@end

@implementation Slot
@end

static Slot *slot;

static void *work(void *unused) {
    for (int i = 0; i < 10000; i++) @autoreleasepool {
        __block int value = i;
        int (^handler)(void) = [^{ return value; } copy];
        slot.handler = handler;
        slot.handler();
    }
    return 0;
}

int main(void) {
    pthread_t threads[4];
    slot = [[Slot alloc] init];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], 0, work, 0);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], 0);
    puts("joined");
}
