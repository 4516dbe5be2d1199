// An uncopied block that returns a large struct, and so arrives in the second argument register, is called after its frame returned.
// expect: stack-escape
#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

struct matrix { double cell[3][3]; };
struct layer { struct matrix (^transform)(double time); };

static NOINLINE void animate(struct layer *layer, struct matrix (^transform)(double)) {
    layer->transform = transform;
    printf("animating to %.1f\n", transform(1).cell[0][2]);
}

static NOINLINE void slide(struct layer *layer, const char *speed_text) {
    double speed = atof(speed_text);
    animate(layer, ^(double time) { // here
        return (struct matrix){{{1, 0, speed * time}, {0, 1, 0}, {0, 0, 1}}};
    });
}

static NOINLINE void load_scene(struct layer *layer, int speed) {
    char text[16384];
    snprintf(text, sizeof text, "%d", speed);
    slide(layer, text);
}

int main(int argc, char **argv) {
    struct layer layer;
    load_scene(&layer, argc + 3);
    struct matrix frame = layer.transform(0.5); // here
    printf("x is %.1f\n", frame.cell[0][2]);
    return 0;
}
