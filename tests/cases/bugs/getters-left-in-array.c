// Blocks of four bytes of code, with no padding after them, are stored uncopied and called after their frame ended.
// expect: stack-escape
// flags: -Os
#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

static int (^volatile getters[2])(void);

static NOINLINE void define(int slot, int (^getter)(void)) { getters[slot] = getter; }

static NOINLINE void define_size(const char *text) {
    int width = atoi(text), height = width / 2;
    define(0, ^{ return width; }); // here
    define(1, ^{ return height; }); // here
}

static NOINLINE void load(int width) {
    char text[32768];
    snprintf(text, sizeof text, "%d", width);
    define_size(text);
}

int main(int argc, char **argv) {
    load(argc * 640);
    printf("%d x %d\n", getters[0](), getters[1]()); // here
    return 0;
}
