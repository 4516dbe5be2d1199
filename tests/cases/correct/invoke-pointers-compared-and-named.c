// A binding tells its own blocks from others by their function, and asks the loader where a block's code is.
// expect: clean
#define _GNU_SOURCE
#include <Block.h>
#include <dlfcn.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

extern void *_NSConcreteStackBlock[];
struct descriptor { unsigned long reserved, size; };
struct literal {
    void *isa;
    int flags, reserved;
    int (*invoke)(struct literal *);
    const struct descriptor *descriptor;
    int value;
};

static int by_code(struct literal *self) { return self->value; }
static int by_table(struct literal *self) { return -self->value; }
static int (*volatile known[])(struct literal *) = {by_table};
static const struct descriptor descriptor = {0, sizeof(struct literal)};

static NOINLINE void describe(struct literal *block) {
    Dl_info code, data;
    int found = dladdr((void *)block->invoke, &code) && dladdr(&descriptor, &data);
    printf("%d: %d %d %d\n", block->invoke(block), block->invoke == by_code, block->invoke == known[0],
           found && code.dli_fbase == data.dli_fbase);
    Block_release(block);
}

int main(int argc, char **argv) {
    struct literal first = {_NSConcreteStackBlock, 0, 0, by_code, &descriptor, argc};
    struct literal second = {_NSConcreteStackBlock, 0, 0, by_table, &descriptor, argc};
    describe(Block_copy(&first));
    describe(Block_copy(&second));
    describe((struct literal *)Block_copy(^{ return argc + 1; }));
}
