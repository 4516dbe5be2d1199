// Three stack blocks are left in an array, and the caller runs them for every pixel of an image.
// expect: stack-escape
#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

typedef int (^filter_t)(int);

static NOINLINE void describe(filter_t filters[3]) {
    printf("grey becomes %d\n", filters[2](filters[1](filters[0](128))));
}

static NOINLINE void build_filters(filter_t filters[3], const char *preset) {
    int amount = atoi(preset);
    filters[0] = ^(int value) { return value + amount; }; // here
    filters[1] = ^(int value) { return value * amount / 8; }; // here
    filters[2] = ^(int value) { return value > 255 - amount ? 255 : value; }; // here
    describe(filters);
}

static NOINLINE void load_preset(filter_t filters[3], int amount) {
    char preset[32768];
    snprintf(preset, sizeof preset, "%d", amount);
    build_filters(filters, preset);
}

int main(int argc, char **argv) {
    filter_t filters[3];
    load_preset(filters, argc + 8);
    long brightness = 0;
    for (int pixel = 0; pixel < 640 * 480; pixel++) {
        int value = pixel % 256;
        for (int i = 0; i < 3; i++) value = filters[i](value); // here
        brightness += value;
    }
    printf("brightness %ld\n", brightness);
    return 0;
}
