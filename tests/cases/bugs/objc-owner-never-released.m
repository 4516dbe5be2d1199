// Without ARC, each request is allocated and never released, and its block is lost with it.
// expect: leak=5
// says: instance of Request
// says: Request\._onReply
// never: malloc memory|Block_release
#include "tests/cases/objc/root.h"

@interface Request : Root
@property (nonatomic, copy) int (^onReply)(void);
@end

@implementation Request
@end

static NOINLINE int send_request(int number) {
    Request *request = [[Request alloc] init];
    request.onReply = ^{ return number; }; // here
    return request.onReply();
}

int main(void) {
    int sum = 0;
    for (int i = 0; i < 5; i++) @autoreleasepool { sum += send_request(i); }
    printf("%d\n", sum);
}
