// A block that was copied once is released twice, after other blocks could have taken its memory.
// expect: over-release=1
#include "tests/cases/objc/root.h"

int main(int argc, char **argv) {
    int (^count)(void) = [^{ return argc; } copy];
    printf("%d\n", count());
    [count release];
    int (^other)(void) = [^{ return argc + 1; } copy];
    [count release]; // here
    printf("%d\n", other());
    [other release];
}
