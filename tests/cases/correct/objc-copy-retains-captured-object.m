// Under manual retain and release, a copied block retains the object that it captures. The object is freed with the
// block, and not before.
// expect: clean
// copies: 1
#include "tests/cases/objc/root.h"

static int freed;

@interface Job : Root
@end

@implementation Job
- (void)dealloc {
    freed++;
    [super dealloc];
}
@end

int main(void) {
    Job *job = [[Job alloc] init];
    Job *(^current)(void) = [^{ return job; } copy];
    [job release];
    printf("freed %d with the block alive\n", freed);
    [current release];
    printf("freed %d after it\n", freed);
}
