#include "tests/runtime/hand_made.h"

static void copy_block(void *destination, void *source)
{
    struct made_block *heap = destination, *stack = source;
    for (int i = 0; i < MOST_CAPTURES; i++) {
        if (stack->captures[i].kind)
            _Block_object_assign(&heap->captures[i].object, stack->captures[i].object,
                                 stack->captures[i].kind);
    }
    heap->lifetime->copies++;
}

static void dispose_block(void *block)
{
    struct made_block *heap = block;
    heap->lifetime->disposals++;
    for (int i = 0; i < MOST_CAPTURES; i++) {
        if (heap->captures[i].kind)
            _Block_object_dispose(heap->captures[i].object, heap->captures[i].kind);
    }
}

static void keep_cell(struct Block_byref *destination, struct Block_byref *source)
{
    struct made_cell *heap = (struct made_cell *)destination, *stack = (struct made_cell *)source;
    heap->lifetime = stack->lifetime;
    heap->value = stack->value;
    heap->lifetime->copies++;
}

static void destroy_cell(struct Block_byref *cell)
{
    ((struct made_cell *)cell)->lifetime->disposals++;
}

struct Block_layout make_header(void *descriptor)
{
    return (struct Block_layout){.isa = _NSConcreteStackBlock, .descriptor = descriptor};
}

struct made_block make_block(struct lifetime *lifetime)
{
    static struct Block_descriptor descriptor = {0, sizeof(struct made_block), copy_block,
                                                 dispose_block};
    struct made_block block = {.header = make_header(&descriptor), .lifetime = lifetime};
    block.header.flags = BLOCK_HAS_COPY_DISPOSE;
    return block;
}

void make_cell(struct made_cell *cell, struct lifetime *lifetime, long value)
{
    *cell = (struct made_cell){
        .header = {NULL, &cell->header, BLOCK_BYREF_HAS_COPY_DISPOSE, sizeof *cell},
        .helpers = {keep_cell, destroy_cell},
        .lifetime = lifetime,
        .value = value,
    };
}
