// A stale copy of a listener is invoked after its release, with a thousand blocks of the same size made and released in between.
// expect: use-after-release
#include <Block.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

typedef long (^listener_t)(void);
listener_t listener, cached_listener;

static NOINLINE long tick(long time) {
    listener_t timer = Block_copy(^{ return time; });
    long fired = timer();
    Block_release(timer);
    return fired;
}

int main(int argc, char **argv) {
    long id = argc, elapsed = 0;
    cached_listener = listener = Block_copy(^{ return id; }); // here
    Block_release(listener);
    listener = NULL;
    for (long time = 0; time < 1000; time++) elapsed += tick(time);
    long answer = cached_listener(); // here
    printf("listener %ld after %ld\n", answer, elapsed);
    return 0;
}
