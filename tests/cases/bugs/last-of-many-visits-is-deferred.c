// A block with a pointer to a local is run in time a thousand times, and once after that local's frame has ended.
// expect: dangling-capture
#include <Block.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

static int (^volatile pending)(void);

static NOINLINE int flush(void) {
    int result = pending(); // here
    Block_release(pending);
    return result;
}

static NOINLINE int visit(int item, int at_once) {
    int values[512] = {item}, *first = values;
    pending = Block_copy(^{ return *first; }); // here
    return at_once ? flush() : 0;
}

int main(void) {
    long sum = 0;
    for (int item = 0; item <= 1000; item++) sum += visit(item, item < 1000);
    printf("%ld\n", sum + flush());
    return 0;
}
