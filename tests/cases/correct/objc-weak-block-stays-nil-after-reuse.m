// A __weak reference to a freed block stays nil while later blocks reuse its memory.
// expect: clean
// copies: 10001
// flags: -fobjc-arc
#include "tests/cases/objc/root.h"

typedef int (^getter_t)(void);
static getter_t owner;
static __weak getter_t watcher;

static NOINLINE void make(int value) { owner = ^{ return value; }; }

static NOINLINE int is_watched(void) {
    getter_t getter = watcher;
    return getter != 0;
}

int main(void) {
    int revived = 0;
    make(-1);
    watcher = owner;
    for (int i = 0; i < 10000; i++) @autoreleasepool {
        make(i);
        revived += is_watched();
    }
    owner = 0;
    printf("revived %d\n", revived);
}
