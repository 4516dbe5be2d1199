// A __weak reference to a heap block is loaded five times, and once more after the last strong reference has gone.
// The loads give what they give alone (with ObjFW, always nil), and are no leak and no late use.
// expect: clean
// copies: 1
// flags: -fobjc-arc
#include "tests/cases/objc/root.h"

typedef int (^getter_t)(void);
static getter_t owner;
static __weak getter_t watcher;

static NOINLINE void make(int value) {
    owner = ^{ return value; };
    watcher = owner;
}

static NOINLINE int peek(void) {
    getter_t getter = watcher;
    return getter ? getter() : -1;
}

int main(int argc, char **argv) {
    int sum = 0;
    @autoreleasepool {
        make(argc);
        for (int i = 0; i < 5; i++)
            sum += peek();
    }
    owner = 0;
    printf("sum %d, then %d\n", sum, peek());
}
