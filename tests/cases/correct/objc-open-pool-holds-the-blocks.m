// The program exits inside an autorelease pool, which alone holds its blocks.
// expect: clean
// copies: 1200
// flags: -fobjc-arc
#include "tests/cases/objc/root.h"
#include <stdlib.h>

static NOINLINE int defer(int value) {
    __autoreleasing int (^later)(void) = [^{ return value; } copy];
    return later();
}

int main(void) {
    int sum = 0;
    @autoreleasepool {
        for (int i = 0; i < 600; i++)
            sum += defer(i);
        @autoreleasepool {
            for (int i = 0; i < 600; i++)
                sum += defer(i);
        }
        printf("%d\n", sum);
        exit(0);
    }
}
