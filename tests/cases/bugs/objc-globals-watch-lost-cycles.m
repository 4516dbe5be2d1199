// Each preview is in a cycle with its block, and a global __weak variable points to it. That keeps nothing alive, so
// the previews are lost; the block needs a __weak self.
// expect: retain-cycle
// flags: -fobjc-arc
// says: \bPreview\b
// says: onResize
// says: __weak
// never: _i_[A-Z]|malloc memory
#include "tests/cases/objc/root.h"

@interface Preview : Root
@property (nonatomic, copy) void (^onResize)(int);
@property (nonatomic) int width;
@end

@implementation Preview
- (void)show {
    self.onResize = ^(int width) { self.width = width; }; // here
}
@end

static __weak Preview *recent[6];

static NOINLINE void open_preview(int slot) {
    Preview *preview = [[Preview alloc] init];
    recent[slot] = preview;
    [preview show];
    preview.onResize(640);
}

int main(void) {
    int freed = 0;
    for (int i = 0; i < 6; i++) @autoreleasepool { open_preview(i); }
    for (int i = 0; i < 6; i++) @autoreleasepool { freed += !recent[i]; }
    printf("freed %d of 6\n", freed);
}
