#include "analyzer/base/json_arena.h"

#include <glib.h>
#include <jansson.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Chunks double, so that a small document is cheap and a large one gets huge pages. */
enum { FIRST_CHUNK = 64 << 10, LARGEST_CHUNK = 32 << 20, ALIGNMENT = 8 };

struct chunk {
    struct chunk *previous;
    size_t size;
};

static struct arena {
    struct chunk *newest;
    char *next;
    size_t room, used, limit;
    bool ran_out;
} arena;

static bool add_chunk(size_t needed)
{
    size_t size = MAX(needed + sizeof(struct chunk), CLAMP(arena.used, FIRST_CHUNK, LARGEST_CHUNK));
    if (size > arena.limit - arena.used)
        return false;
    struct chunk *chunk =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (chunk == MAP_FAILED)
        return false;
    madvise(chunk, size, MADV_HUGEPAGE);
    *chunk = (struct chunk){arena.newest, size};
    arena.newest = chunk;
    arena.next = (char *)(chunk + 1);
    arena.room = size - sizeof *chunk;
    arena.used += size;
    return true;
}

static void *allocate(size_t size)
{
    size_t rounded = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (size > arena.limit || (rounded > arena.room && !add_chunk(rounded))) {
        arena.ran_out = true;
        return NULL;
    }
    arena.next += rounded;
    arena.room -= rounded;
    return arena.next - rounded;
}

static void keep(void *memory)
{
    (void)memory;
}

void bp_json_arena_begin(size_t limit)
{
    arena = (struct arena){.limit = limit};
    json_set_alloc_funcs(allocate, keep);
}

bool bp_json_arena_ran_out(void)
{
    return arena.ran_out;
}

void bp_json_arena_end(void)
{
    json_set_alloc_funcs(malloc, free);
    while (arena.newest) {
        struct chunk *chunk = arena.newest;
        arena.newest = chunk->previous;
        munmap(chunk, chunk->size);
    }
}
