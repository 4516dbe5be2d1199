// An unsafe_unretained property outlives its block, which is then called.
// expect: use-after-release
// flags: -fobjc-arc
// says: copy property
// never: Block_release
#include "tests/cases/objc/root.h"

@interface Button : Root
@property (nonatomic, unsafe_unretained) int (^action)(void);
@end

@implementation Button
@end

static int (^owner)(void);

static NOINLINE void wire(Button *button, int value) {
    owner = ^{ return value; };
    button.action = owner;
}

static NOINLINE void unwire(void) { owner = 0; }

int main(int argc, char **argv) {
    Button *button = [[Button alloc] init];
    @autoreleasepool { wire(button, argc); }
    unwire();
    printf("%d\n", button.action()); // here
}
