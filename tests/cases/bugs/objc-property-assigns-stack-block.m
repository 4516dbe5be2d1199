// Under manual retain and release, an assign property keeps a block that was never copied, and the block is invoked
// after its frame has ended. The property should be a copy property.
// expect: stack-escape
// says: \bPipeline\b
// never: _i_[A-Z]|malloc memory
#include "tests/cases/objc/root.h"

@interface Pipeline : Root
@property (nonatomic, assign) int (^transform)(int);
@end

@implementation Pipeline
- (void)addAmount:(int)amount {
    self.transform = ^(int value) { return value + amount; }; // here
}
@end

// The long buffer puts the dead frame out of reach of later calls, so the program happens to work.
static NOINLINE void configure(Pipeline *pipeline) {
    char buffer[32768];
    [pipeline addAmount:2];
    __asm__ volatile("" : : "r"(buffer) : "memory"); // keeps the buffer until after the call
}

int main(void) {
    Pipeline *pipeline = [[Pipeline alloc] init];
    configure(pipeline);
    printf("%d\n", pipeline.transform(40)); // here
    [pipeline release];
}
