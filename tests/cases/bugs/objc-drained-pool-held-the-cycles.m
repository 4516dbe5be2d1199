// Every task was once in an autorelease pool, which has been drained. Each is in a cycle through the
// list that it keeps its block in.
// expect: retain-cycle=8
// flags: -fobjc-arc
// says: Task .*_steps
// never: malloc memory|[Rr]elease the
#include "tests/cases/objc/root.h"

#ifdef __OBJFW_RUNTIME_ABI__
#define List OFMutableArray
#else
@interface List : Root
@end

@implementation List {
    id _objects[4];
    int _count;
}
- (void)addObject:(id)object { _objects[_count++] = object; }
@end
#endif

@interface Task : Root
@property (nonatomic, strong) List *steps;
@property (nonatomic) int done;
@end

@implementation Task
- (void)plan {
    self.steps = [[List alloc] init];
    [self.steps addObject:[^{ self.done++; } copy]]; // here
}
@end

static NOINLINE void start(void) {
    __autoreleasing Task *task = [[Task alloc] init];
    [task plan];
}

int main(void) {
    @autoreleasepool {
        for (int i = 0; i < 8; i++)
            start();
    }
    puts("started");
}
