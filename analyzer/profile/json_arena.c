#include "analyzer/profile/json_arena.h"

#include "preload/base/memory.h"

#include <jansson.h>
#include <stdlib.h>

static struct bp_arena arena;

static void *take(size_t size)
{
    return bp_arena_take(&arena, size);
}

static void keep(void *memory)
{
    (void)memory;
}

void bp_json_arena_begin(void)
{
    json_set_alloc_funcs(take, keep);
}

void bp_json_arena_end(void)
{
    json_set_alloc_funcs(malloc, free);
    bp_arena_free(&arena);
}
