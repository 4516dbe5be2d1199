// Each download owns a block that captures self, so none is freed. The block needs a __weak self.
// expect: retain-cycle
// flags: -fobjc-arc
// says: \bDownload\b
// says: onDone
// says: __weak
// never: _i_[A-Z]|malloc memory
#include "tests/cases/objc/root.h"

static int freed;

@interface Download : Root
@property (nonatomic, copy) void (^onDone)(int);
@property (nonatomic) int status;
@end

@implementation Download
- (void)start {
    self.onDone = ^(int code) { self.status = code; }; // here
}
- (void)dealloc { freed++; }
@end

static NOINLINE void fetch(int code) {
    Download *download = [[Download alloc] init];
    [download start];
    download.onDone(code);
}

int main(void) {
    for (int i = 0; i < 6; i++) @autoreleasepool { fetch(200 + i); }
    printf("freed %d of 6\n", freed);
}
