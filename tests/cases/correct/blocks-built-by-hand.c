// Blocks are built as Rust and Zig bindings build them: no signature, an odd size, made in one function and moved by value.
// expect: clean
#include <Block.h>
#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

extern void *_NSConcreteStackBlock[32];
enum { HAS_HELPERS = 1 << 25 };

struct closure;
struct descriptor {
    unsigned long reserved, size;
    void (*copy)(struct closure *, const struct closure *);
    void (*dispose)(struct closure *);
};
struct closure {
    void *isa;
    int flags, reserved;
    int (*invoke)(const struct closure *, int);
    const struct descriptor *descriptor;
    char addend;
};

static int clones;
static void clone_closure(struct closure *to, const struct closure *from) { clones++; }
static void drop_closure(struct closure *closure) { clones--; }
static int add(const struct closure *closure, int x) { return x + closure->addend; }
static const struct descriptor descriptor = {0, 33, clone_closure, drop_closure};

static NOINLINE struct closure make_adder(char addend, int flags) {
    return (struct closure){_NSConcreteStackBlock, flags, 0, add, &descriptor, addend};
}

static NOINLINE void use(const struct closure *closure) {
    int (^block)(int) = (int (^)(int))(void *)closure, (^copy)(int) = Block_copy(block);
    printf("%d %d, %d clones\n", block(1), copy(2), clones);
    Block_release(copy);
}

int main(void) {
    static struct closure in_data;
    struct closure plain = make_adder(10, 0), with_helpers = make_adder(20, HAS_HELPERS);
    struct closure *boxed = malloc(sizeof *boxed);
    *boxed = make_adder(30, HAS_HELPERS);
    in_data = make_adder(40, 0);
    use(&plain);
    use(&with_helpers);
    use(boxed);
    use(&in_data);
    free(boxed);
    return clones;
}
