#include "runtime/core/captures.h"

#include "runtime/core/helper_call.h"

#include <stdlib.h>
#include <unistd.h>

/* Clang puts captures of one kind side by side, so it never needs more than a few runs. */
enum { MOST_RUNS = 8 };

/* Adjacent fields of one kind, each of which holds a reference. */
struct run {
    void **first, **end;
    int kind;
};

/* A copy helper under way. */
struct copy {
    struct blocks_helper_call call;
    struct Block_layout *heap;
    size_t size;
    bool out_of_memory;
    bool copying_nested_block;
    unsigned run_count;
    struct run runs[MOST_RUNS];
};

BLOCKS_THREAD_LOCAL bool blocks_helper_skips_cleanup;

static void undo_copy(struct blocks_helper_call *call);

static struct copy *as_copy(struct blocks_helper_call *call)
{
    return call && call->unwound == undo_copy ? (struct copy *)call : NULL;
}

static void give_back_references(const struct copy *copy)
{
    for (const struct run *run = copy->runs + copy->run_count; run-- != copy->runs;) {
        for (void **field = run->end; field-- != run->first;)
            blocks_dispose(*field, run->kind);
    }
}

static void undo_copy(struct blocks_helper_call *call)
{
    struct copy *copy = (struct copy *)call, *outer = as_copy(call->outer);
    if (copy->copying_nested_block && blocks_helper_skips_cleanup)
        give_back_references(copy);
    blocks_abandon(copy->heap);
    blocks_helper_skips_cleanup = outer && outer->copying_nested_block;
}

static void abandon_after_throw(struct blocks_helper_call *call)
{
    blocks_abandon(((struct copy *)call)->heap);
}

/* The captures that could not be copied are NULL, which the dispose helper passes over. */
__attribute__((cold, noinline)) static void undo_finished_copy(struct copy *copy)
{
    copy->call.unwound = abandon_after_throw;
    blocks_call_helper(&copy->call, (void (*)(void))copy->heap->descriptor->dispose, copy->heap,
                       NULL);
    blocks_abandon(copy->heap);
}

void *blocks_copy_captures(struct Block_layout *heap, const struct Block_layout *source)
{
    struct copy copy; /* no initializer, which would clear the runs */
    copy.call.unwound = undo_copy;
    copy.heap = heap;
    copy.size = source->descriptor->size;
    copy.out_of_memory = copy.copying_nested_block = false;
    copy.run_count = 0;
    blocks_call_helper(&copy.call, (void (*)(void))source->descriptor->copy, heap, source);
    if (blocks_likely(!copy.out_of_memory))
        return heap;
    undo_finished_copy(&copy);
    return NULL;
}

static struct copy *copy_that_holds(void **field)
{
    struct copy *copy = as_copy(blocks_innermost_call);
    return copy && (uintptr_t)field - (uintptr_t)copy->heap < copy->size ? copy : NULL;
}

BLOCKS_INLINE void note_reference(struct copy *copy, void **field, int kind)
{
    struct run *next = copy->runs + copy->run_count;
    if (copy->run_count > 0 && next[-1].end == field && next[-1].kind == kind) {
        next[-1].end++;
    } else if (copy->run_count < MOST_RUNS) {
        *next = (struct run){field, field + 1, kind};
        copy->run_count++;
    }
}

__attribute__((cold, noinline)) static void fail_for_lack_of_memory(struct copy *copy)
{
    static const char message[] =
        "libBlocksRuntime: out of memory in _Block_object_assign, which cannot report failure\n";
    if (copy) {
        copy->out_of_memory = true;
        return;
    }
    ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    (void)written;
    abort();
}

BLOCKS_INLINE void hold(struct copy *copy, void **field, const void *object, void *held, int kind)
{
    *field = held;
    if (blocks_unlikely(!held && object))
        fail_for_lack_of_memory(copy);
    else if (copy)
        note_reference(copy, field, kind);
}

__attribute__((noinline)) static void assign_block(void **field, const void *block)
{
    struct copy *copy = copy_that_holds(field);
    if (copy)
        copy->copying_nested_block = true;
    void *held = blocks_copy(block);
    if (copy)
        copy->copying_nested_block = false;
    hold(copy, field, block, held, BLOCK_FIELD_IS_BLOCK);
}

__attribute__((noinline)) static void assign_other(void **field, const void *object, int kind)
{
    void *held = (void *)object;
    if (blocks_is_cell_kind(kind))
        held = object ? blocks_cell_share(object) : NULL;
    else if (kind == BLOCK_FIELD_IS_OBJECT)
        blocks_notify(&blocks_callbacks.retain, object);
    hold(copy_that_holds(field), field, object, held, kind);
}

/* Sharing a cell that has already moved makes no call, and so needs no frame. */
void blocks_assign(void *field, const void *object, int kind)
{
    struct Block_byref *cell =
        kind == BLOCK_FIELD_IS_BYREF && object ? blocks_cell_current(object) : NULL;
    if (cell && blocks_cell_flags(cell) & BLOCK_BYREF_NEEDS_FREE)
        hold(copy_that_holds(field), field, object, blocks_cell_retain(cell), kind);
    else if (kind == BLOCK_FIELD_IS_BLOCK)
        assign_block(field, object);
    else if (kind & BLOCK_BYREF_CALLER) /* a cell does not own what its variable points at */
        *(void **)field = (void *)object;
    else
        assign_other(field, object, kind);
}
