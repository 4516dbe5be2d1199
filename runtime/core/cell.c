#include "runtime/core/cell.h"

#include "runtime/backoff.h"
#include "runtime/core/bytes.h"
#include "runtime/core/helper_call.h"

enum { FIRST_REFERENCES = 2 }; /* the scope's and the caller's */

struct move {
    struct blocks_helper_call call;
    struct Block_byref *stack, *heap;
};

/* Copies the first `copied_size` bytes of the cell into a heap cell that no one else can see. */
BLOCKS_INLINE struct Block_byref *make_heap_cell(const struct Block_byref *stack, int32_t flags,
                                                 size_t copied_size)
{
    size_t size = stack->size < copied_size ? copied_size : stack->size;
    struct Block_byref *heap = blocks_allocate(size, blocks_alignment(stack, size), BLOCKS_CELL);
    if (blocks_unlikely(!heap))
        return NULL;
    heap->isa = NULL;
    heap->forwarding = heap;
    heap->flags = blocks_heap_flags(flags, FIRST_REFERENCES);
    heap->size = size;
    blocks_copy_bytes(heap, stack, sizeof *stack, copied_size);
    return heap;
}

/* Bytes can be copied twice, so racers all copy and the first to publish wins. */
static struct Block_byref *move_bytes(struct Block_byref *stack, int32_t flags)
{
    size_t size = stack->size < sizeof *stack ? sizeof *stack : stack->size;
    struct Block_byref *heap = make_heap_cell(stack, flags, size);
    if (blocks_unlikely(!heap))
        return NULL;
    struct Block_byref *winner =
        blocks_atomic_replace((blocks_word *)&stack->forwarding, stack, heap);
    if (blocks_likely(winner == stack))
        return heap;
    blocks_abandon(heap);
    return blocks_cell_retain(winner);
}

static bool claim(struct Block_byref *stack)
{
    return !(__atomic_fetch_or(&stack->flags, BLOCKS_FLAG_CELL_CLAIMED, __ATOMIC_ACQUIRE) &
             BLOCKS_FLAG_CELL_CLAIMED);
}

static void drop_claim(struct Block_byref *stack)
{
    __atomic_fetch_and(&stack->flags, ~BLOCKS_FLAG_CELL_CLAIMED, __ATOMIC_RELEASE);
}

/* The variable stays on the stack, and a later copy may try again. */
static void undo_move(struct blocks_helper_call *call)
{
    struct move *move = (struct move *)call;
    drop_claim(move->stack);
    /* A block that the constructor copied and kept still refers to the heap cell. Leave the cell
     * to it, without the helpers: there is no variable to destroy. */
    if (blocks_cell_reference_count(move->heap) > FIRST_REFERENCES) {
        __atomic_fetch_and(&move->heap->flags, ~BLOCK_BYREF_HAS_COPY_DISPOSE, __ATOMIC_RELAXED);
        blocks_count_down(&move->heap->flags, false);
        if (!blocks_count_down(&move->heap->flags, false))
            return;
    }
    blocks_abandon(move->heap);
}

static struct Block_byref *move_claimed(struct Block_byref *stack, int32_t flags)
{
    struct move move = {.call.unwound = undo_move, .stack = stack};
    move.heap = make_heap_cell(stack, flags, blocks_cell_header_size(flags));
    if (!move.heap) {
        drop_claim(stack);
        return NULL;
    }
    blocks_call_helper(&move.call, (void (*)(void))blocks_cell_helpers(stack)->byref_keep,
                       move.heap, stack);
    __atomic_store_n(&stack->forwarding, move.heap, __ATOMIC_RELEASE);
    return move.heap;
}

/* A variable's constructor may copy a block that uses that same variable. */
static struct Block_byref *own_move_under_way(const struct Block_byref *stack)
{
    for (struct blocks_helper_call *call = blocks_innermost_call; call; call = call->outer) {
        if (call->unwound == undo_move && ((struct move *)call)->stack == stack)
            return ((struct move *)call)->heap;
    }
    return NULL;
}

/* `keep` may be a move constructor, so one racer runs it while the others wait. */
__attribute__((noinline)) static struct Block_byref *move_with_helper(struct Block_byref *stack,
                                                                      int32_t flags)
{
    for (unsigned attempt = 0; !claim(stack); attempt++) {
        struct Block_byref *heap = blocks_cell_current(stack);
        if (heap == stack)
            heap = own_move_under_way(stack);
        if (heap)
            return blocks_cell_retain(heap);
        blocks_back_off(attempt);
    }
    return move_claimed(stack, flags);
}

struct Block_byref *blocks_cell_move(struct Block_byref *stack)
{
    int32_t flags = blocks_cell_flags(stack);
    if (flags & BLOCK_BYREF_HAS_COPY_DISPOSE)
        return move_with_helper(stack, flags);
    return move_bytes(stack, flags);
}

void blocks_cell_release_slowly(struct Block_byref *heap)
{
    if (blocks_count_down_slowly(&heap->flags))
        blocks_cell_end(heap);
}
