// Each download's block captures a __weak self, so all downloads and blocks are freed.
// expect: clean
// copies: 6
// flags: -fobjc-arc
#include "tests/cases/objc/root.h"

static int freed;

@interface Download : Root
@property (nonatomic, copy) void (^onDone)(int);
@property (nonatomic) int status;
@end

@implementation Download
- (void)start {
    __weak Download *weakSelf = self;
    self.onDone = ^(int code) { weakSelf.status = code; };
}
- (void)dealloc { freed++; }
@end

static NOINLINE int fetch(int code) {
    Download *download = [[Download alloc] init];
    [download start];
    download.onDone(code);
    return download.status;
}

int main(void) {
    int total = 0;
    for (int i = 0; i < 6; i++) @autoreleasepool { total += fetch(200 + i); }
    printf("total %d, freed %d of 6\n", total, freed);
}
