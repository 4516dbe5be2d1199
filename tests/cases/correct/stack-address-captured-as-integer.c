// A heap block captures the address of a finished frame's local as an integer key, and another a pointer to a frame that is still live.
// expect: clean
#include <Block.h>
#include <stdint.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

typedef int (^check_t)(void);

static NOINLINE check_t make_trace_check(int id) {
    char request[8192];
    snprintf(request, sizeof request, "request %d", id);
    puts(request);
    uintptr_t trace_key = (uintptr_t)request;
    return Block_copy(^{ return trace_key != 0; });
}

static NOINLINE check_t make_counter(int *count) { return Block_copy(^{ return ++*count; }); }

int main(int argc, char **argv) {
    int count = 0;
    check_t traced = make_trace_check(argc), counter = make_counter(&count);
    int has_key = traced();
    counter();
    printf("%d %d\n", has_key, counter());
    Block_release(traced);
    Block_release(counter);
    return 0;
}
