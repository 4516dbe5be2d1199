// An undo stack is trimmed with realloc, which cuts off its newest steps without releasing them.
// expect: leak=24
#include <Block.h>
#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

typedef int (^undo_t)(void);
undo_t *steps;
static int step_count;

static NOINLINE void resize(int count) {
    steps = realloc(steps, count * sizeof *steps);
    step_count = count;
}

static NOINLINE void record(int position) {
    resize(step_count + 1);
    steps[step_count - 1] = Block_copy(^{ return position; }); // here
}

int main(void) {
    for (int position = 0; position < 31; position++) record(position);
    resize(7);
    printf("undo goes back to %d\n", steps[step_count - 1]());
    return 0;
}
