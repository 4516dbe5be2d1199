// Calls blocks of each kind with every register set and the stack painted, and counts what has
// changed by the time that the invoke function starts, and by the time that it has returned.
#include "arch/transparency.h"
#include <Block_private.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { PAINTED = 16384, PAINT = 0xa5 };

struct state {
    unsigned long general[GENERAL], vector[VECTOR_WORDS];
    unsigned char stack[PAINTED];
} given, seen, left;

void call_with_given(void *block);
static void note_state(void *block) __asm__("note_state");

struct literal {
    void *isa;
    int flags, reserved;
    void (*invoke)(void *);
    const struct Block_descriptor_1 *descriptor;
    void *capture;
};

static const struct Block_descriptor_1 descriptor = {0, sizeof(struct literal)};
static struct literal global = {_NSConcreteGlobalBlock, BLOCK_IS_GLOBAL, 0, note_state, &descriptor};
static int calls, changes;

static void *try_often(void *block)
{
    for (int round = 0; round < 100; round++, calls++) {
        call_with_given(block);
        for (size_t i = 0; i < sizeof given; i++)
            changes += ((char *)&given)[i] != ((char *)&seen)[i] ||
                       ((char *)&given)[i] != ((char *)&left)[i];
    }
    return NULL;
}

static void try_on_two_threads(void *block)
{
    pthread_t thread;
    try_often(block);
    pthread_create(&thread, NULL, try_often, block);
    pthread_join(thread, NULL);
}

int main(void)
{
    for (size_t i = 0; i < sizeof given; i++)
        ((unsigned char *)&given)[i] = i < offsetof(struct state, stack) ? i * 7 + 1 : PAINT;
    struct literal stack = {_NSConcreteStackBlock, 0, 0, note_state, &descriptor};
    struct literal lending = {_NSConcreteStackBlock, 0, 0, note_state, &descriptor, &stack};
    void *released = _Block_copy(&stack);
    void *blocks[] = {&global, &stack, _Block_copy(&stack), _Block_copy(&lending), released};
    _Block_release(released);
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
        try_on_two_threads(blocks[i]);
    printf("%d calls, %d changes\n", calls, changes);
}
