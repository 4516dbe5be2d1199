/* The exported calls that describe a block or a cell, for use from a debugger. */
#include "runtime/core.h"

#include <stdarg.h>
#include <stdio.h>

enum { TEXT_SIZE = 512, TEXT_COUNT = 16 };

struct text {
    char *start;
    size_t length;
};

/* Texts take turns in a ring, so several can be in use at once with no allocation, and with no
 * thread-local storage, of which a library loaded by dlopen gets little. */
static struct text new_text(void)
{
    static char ring[TEXT_COUNT][TEXT_SIZE];
    static unsigned next;
    return (struct text){ring[__atomic_fetch_add(&next, 1, __ATOMIC_RELAXED) % TEXT_COUNT], 0};
}

__attribute__((format(printf, 2, 3))) static void append(struct text *text, const char *format, ...)
{
    if (text->length >= TEXT_SIZE)
        return;
    va_list arguments;
    va_start(arguments, format);
    text->length +=
        vsnprintf(text->start + text->length, TEXT_SIZE - text->length, format, arguments);
    va_end(arguments);
}

static const char *place_of(int32_t flags)
{
    if (flags & BLOCK_NEEDS_FREE)
        return "heap";
    if (flags & BLOCK_IS_NOESCAPE)
        return "noescape";
    return flags & BLOCK_IS_GLOBAL ? "global" : "stack";
}

const char *_Block_dump(const void *block)
{
    const struct Block_layout *layout = block;
    if (!layout)
        return "NULL block\n";
    int32_t flags = blocks_flags(layout);
    struct text text = new_text();
    append(&text, "%s block %p\n", place_of(flags), block);
    append(&text, "isa: %p\nflags: 0x%08x\n", layout->isa, (unsigned)flags);
    if (flags & BLOCK_NEEDS_FREE)
        append(&text, "refcount: %zu\n", blocks_reference_count(layout));
    append(&text, "invoke: %p\n", (void *)layout->invoke);
    append(&text, "descriptor: %p\nsize: %lu\n", (void *)layout->descriptor,
           layout->descriptor->size);
    if (flags & BLOCK_HAS_COPY_DISPOSE)
        append(&text, "copy helper: %p\ndispose helper: %p\n", (void *)layout->descriptor->copy,
               (void *)layout->descriptor->dispose);
    const char *signature = _Block_signature((void *)block);
    if (signature)
        append(&text, "signature: %s\n", signature);
    return text.start;
}

const char *_Block_byref_dump(struct Block_byref *cell)
{
    if (!cell)
        return "NULL __block cell\n";
    int32_t flags = blocks_cell_flags(cell);
    bool on_heap = flags & BLOCK_BYREF_NEEDS_FREE;
    struct text text = new_text();
    append(&text, "%s __block cell %p\n", on_heap ? "heap" : "stack", (void *)cell);
    append(&text, "forwarding: %p\nflags: 0x%08x\nsize: %u\n", (void *)blocks_cell_current(cell),
           (unsigned)flags, cell->size);
    if (on_heap)
        append(&text, "refcount: %zu\n", blocks_cell_reference_count(cell));
    if (flags & BLOCK_BYREF_HAS_COPY_DISPOSE)
        append(&text, "keep helper: %p\ndestroy helper: %p\n",
               (void *)blocks_cell_helpers(cell)->byref_keep,
               (void *)blocks_cell_helpers(cell)->byref_destroy);
    return text.start;
}
