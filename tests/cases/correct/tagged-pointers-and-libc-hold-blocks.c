// Blocks are reachable only through a pointer with tag bits, a stdio cookie, a tsearch tree and another block's __block variable.
// expect: clean
#define _GNU_SOURCE
#include <Block.h>
#include <search.h>
#include <stdint.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

enum { TAG_CALLABLE = 3 };
typedef int (^number_t)(void);
uintptr_t interpreter_value;
void *tree;
number_t (^current_number)(void);

static NOINLINE number_t number(int value) { return Block_copy(^{ return value; }); }

static int compare(const void *a, const void *b) { return ((number_t)a)() - ((number_t)b)(); }

static ssize_t write_through(void *cookie, const char *bytes, size_t size) {
    printf("sink %d got %zu bytes\n", ((number_t)cookie)(), size);
    return size;
}

static NOINLINE void set_up(void) {
    interpreter_value = (uintptr_t)number(1) | TAG_CALLABLE;
    for (int value = 2; value < 10; value++) tsearch(number(value), &tree, compare);
    FILE *sink = fopencookie(number(10), "w", (cookie_io_functions_t){.write = write_through});
    fputs("hello", sink);
    fflush(sink);
    __block number_t held = number(11);
    current_number = Block_copy(^{ return held; });
}

int main(void) {
    set_up();
    printf("%d %d\n", ((number_t)(interpreter_value & ~(uintptr_t)TAG_CALLABLE))(), current_number()());
    return 0;
}
