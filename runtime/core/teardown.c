#include "runtime/core/teardown.h"

#include "runtime/core/callbacks.h"
#include "runtime/core/count.h"
#include "runtime/core/helper_call.h"
#include "runtime/core/memory.h"
#include "runtime/core/thread_stack.h"

/* How many bytes of stack one release may use for nested teardowns. */
enum {
    BUDGET_ON_ANY_STACK = 4 << 10, /* a quarter of the smallest that a thread can have */
    BUDGET_ON_LARGE_STACK = 32 << 10,
    ROOM_ON_LARGE_STACK = 128 << 10,
};

/* An object's address, plus its kind. Zero is none. */
typedef uintptr_t tagged_object;

static BLOCKS_THREAD_LOCAL struct {
    uintptr_t outermost_frame; /* of the teardowns under way, or zero */
    tagged_object first_queued, last_queued;
    bool queueing;
} thread;

struct teardown {
    struct blocks_helper_call call;
    tagged_object object;
    uintptr_t outermost_frame_before;
};

static enum blocks_object_kind kind_of(tagged_object object)
{
    return object & BLOCKS_CELL;
}

static void *address_of(tagged_object object)
{
    return (void *)(object & ~(uintptr_t)BLOCKS_CELL);
}

BLOCKS_INLINE void finish(struct teardown *teardown, void *object, enum blocks_object_kind kind)
{
    if (kind == BLOCKS_BLOCK)
        blocks_notify(&blocks_callbacks.destruct, object);
    thread.outermost_frame = teardown->outermost_frame_before;
    blocks_free(object);
}

static void finish_after_throw(struct blocks_helper_call *call)
{
    struct teardown *teardown = (struct teardown *)call;
    finish(teardown, address_of(teardown->object), kind_of(teardown->object));
}

BLOCKS_INLINE void destroy(void *object, enum blocks_object_kind kind)
{
    struct teardown teardown;
    teardown.call.unwound = finish_after_throw;
    teardown.object = (uintptr_t)object | kind;
    teardown.outermost_frame_before = thread.outermost_frame;
    if ((uintptr_t)__builtin_dwarf_cfa() > thread.outermost_frame)
        thread.outermost_frame = (uintptr_t)__builtin_dwarf_cfa();

    const struct Block_layout *block = object;
    if (kind == BLOCKS_CELL)
        blocks_call_helper(&teardown.call,
                           (void (*)(void))blocks_cell_helpers(object)->byref_destroy, object,
                           NULL);
    else if (blocks_flags(block) & BLOCK_HAS_COPY_DISPOSE)
        blocks_call_helper(&teardown.call, (void (*)(void))block->descriptor->dispose, object,
                           NULL);
    finish(&teardown, object, kind);
}

/* The queue borrows a field whose value is known, so that it needs no memory. */
static blocks_word *link_of(tagged_object object)
{
    if (kind_of(object) == BLOCKS_CELL)
        return (blocks_word *)&((struct Block_byref *)address_of(object))->forwarding;
    return (blocks_word *)&((struct Block_layout *)address_of(object))->isa;
}

static void enqueue(tagged_object object)
{
    *link_of(object) = 0;
    /* In one step, because a signal handler's release joins the same queue. */
    tagged_object last = __atomic_exchange_n(&thread.last_queued, object, __ATOMIC_ACQ_REL);
    if (last)
        *link_of(last) = object;
    else
        thread.first_queued = object;
}

static tagged_object dequeue(void)
{
    tagged_object object = thread.first_queued, expected = object;
    if (!object)
        return 0;
    thread.first_queued = 0;
    if (!__atomic_compare_exchange_n(&thread.last_queued, &expected, 0, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE))
        thread.first_queued = *link_of(object);
    void *borrowed = kind_of(object) == BLOCKS_CELL ? address_of(object) : blocks_heap_class();
    *link_of(object) = (uintptr_t)borrowed;
    return object;
}

static void destroy_queued(void)
{
    for (tagged_object object; (object = dequeue());)
        destroy(address_of(object), kind_of(object));
}

/* Also what runs if a destructor throws: the rest of the queue is still destroyed. */
static void empty_queue(struct blocks_helper_call *call)
{
    do {
        thread.queueing = true;
        blocks_call_helper(call, destroy_queued, NULL, NULL);
        thread.queueing = false;
        blocks_signal_fence();
    } while (thread.first_queued);
}

static bool has_used(size_t budget, uintptr_t frame)
{
    return frame + budget < thread.outermost_frame;
}

__attribute__((noinline)) static void queue_for_destruction(tagged_object object)
{
    enqueue(object);
    if (!thread.queueing)
        empty_queue(&(struct blocks_helper_call){.unwound = empty_queue});
}

__attribute__((cold, noinline)) static bool must_queue(uintptr_t frame)
{
    return has_used(BUDGET_ON_LARGE_STACK, frame) || blocks_stack_room(frame) < ROOM_ON_LARGE_STACK;
}

BLOCKS_INLINE void tear_down(void *object, enum blocks_object_kind kind)
{
    uintptr_t frame = (uintptr_t)__builtin_dwarf_cfa();
    if (blocks_unlikely(has_used(BUDGET_ON_ANY_STACK, frame)) && must_queue(frame))
        queue_for_destruction((uintptr_t)object | kind);
    else
        destroy(object, kind);
}

void blocks_tear_down_block(struct Block_layout *heap)
{
    tear_down(heap, BLOCKS_BLOCK);
}

void blocks_release_block_slowly(struct Block_layout *heap)
{
    if (blocks_count_down_slowly(&heap->flags))
        blocks_tear_down_block(heap);
}

void blocks_tear_down_cell(struct Block_byref *heap)
{
    tear_down(heap, BLOCKS_CELL);
}
